package io.postern.transport.memory;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one queue manager: a reserve for each {@link MemoryUse}, a shared pool, and some
 * headroom for work that was promised before the pool ran out.
 *
 * <p>Code that will allocate checks first, and is refused or waits. Code that takes over existing
 * memory charges unconditionally. A message with two owners is thus charged twice, which errs on
 * the safe side. Any thread may call it.
 */
public final class MemoryBudget {
  private static final long MEGABYTE = 1024 * 1024;

  /** What a queue manager needs for itself, whatever it holds. */
  private static final long FIXED_BYTES = 32 * MEGABYTE;

  /** The rest of the heap is the garbage collector's working room. */
  private static final int MAX_HEAP_PERCENT = 85;

  private static final int HEADROOM_PERCENT = 4;
  private static final long MAX_RESERVE_BYTES = 16 * MEGABYTE;

  private final long totalBytes;
  private final long poolBytes;
  private final long headroomBytes;
  private final Map<MemoryUse, Share> shares;
  private final OutgoingMessages outgoing;

  /** The sum of what the uses have taken beyond their reserves. */
  private final AtomicLong pooled;

  /** The budget that a {@linkplain #lease lease} draws on and keeps its state in, or else this. */
  private final MemoryBudget whole;

  /** For a lease, what it has charged to each use. */
  private final long @Nullable [] leased;

  private volatile int waiting;
  private volatile Runnable onChange = () -> {};

  private static final class Share {
    final AtomicLong used = new AtomicLong();
    final long reserve;
    final long limit;

    /** Guarded by the monitor of the whole budget. */
    final Set<MemoryRequest> queue = new LinkedHashSet<>();

    Share(long reserve, long limit) {
      this.reserve = reserve;
      this.limit = limit;
    }

    long beyondReserve(long bytes) {
      return Math.max(0, bytes - reserve);
    }
  }

  /** The reserve of {@link MemoryUse#LONG_MESSAGES}, which comes out of the pool. */
  private volatile long longestBytes;

  public MemoryBudget(long totalBytes) {
    this.totalBytes = totalBytes;
    whole = this;
    leased = null;
    shares = new EnumMap<>(MemoryUse.class);
    outgoing = new OutgoingMessages(this);
    pooled = new AtomicLong();
    headroomBytes = reserveOf(HEADROOM_PERCENT);
    long reserved = headroomBytes;
    for (MemoryUse use : MemoryUse.values()) {
      long reserve = reserveOf(use.reservePercent);
      shares.put(use, new Share(reserve, totalBytes / 100 * use.limitPercent));
      reserved += reserve;
    }
    poolBytes = totalBytes - reserved;
  }

  private MemoryBudget(MemoryBudget whole) {
    this.whole = whole;
    leased = new long[MemoryUse.values().length];
    totalBytes = whole.totalBytes;
    poolBytes = whole.poolBytes;
    headroomBytes = whole.headroomBytes;
    shares = whole.shares;
    outgoing = whole.outgoing;
    pooled = whole.pooled;
  }

  /**
   * The same budget, for an owner that will give back all its charges at once. Only one thread at a
   * time may charge to it.
   */
  public MemoryBudget lease() {
    return new MemoryBudget(whole);
  }

  /** Gives back all that this lease has charged or reserved, and withdraws its requests. */
  @SuppressWarnings("EnumOrdinal")
  public void endLease() {
    synchronized (whole) {
      for (MemoryUse use : MemoryUse.values()) {
        List.copyOf(share(use).queue).stream()
            .filter(request -> request.owner == this)
            .forEach(MemoryRequest::cancel);
        charge(use, -Objects.requireNonNull(leased)[use.ordinal()]);
      }
    }
    reserveForLongMessage(0);
  }

  /** The budget of a queue manager that has a heap of this size to itself. */
  public static MemoryBudget forHeap(long heapBytes) {
    long spare = Math.max(heapBytes / 2, heapBytes - FIXED_BYTES);
    return new MemoryBudget(Math.min(spare, heapBytes / 100 * MAX_HEAP_PERCENT));
  }

  /** For a client or an offline command, which serves no other users. */
  public static MemoryBudget unlimited() {
    return new MemoryBudget(Long.MAX_VALUE / 4);
  }

  private long reserveOf(int percent) {
    return Math.min(totalBytes / 100 * percent, MAX_RESERVE_BYTES);
  }

  /** The heap that an array takes. G1 allocates whole regions for one of over half a megabyte. */
  public static long heapBytesOf(long length) {
    return length < MEGABYTE / 2 ? length : (length / MEGABYTE + 1) * MEGABYTE;
  }

  public long totalBytes() {
    return totalBytes;
  }

  public long poolBytes() {
    return poolBytes;
  }

  public long headroomBytes() {
    return headroomBytes;
  }

  /** Above this size a message fits no buffer's reserve, and is {@link MemoryUse#LONG_MESSAGES}. */
  public int longMessageBytes() {
    return (int) Math.min(MEGABYTE / 2, totalBytes / 64);
  }

  /**
   * The longest message that is taken at all. It leaves a quarter of the pool to all the others.
   */
  public long longestMessageBytes() {
    return poolBytes / 4 * 3;
  }

  /** The use for a buffer of this size: the given one, unless it is for a long message. */
  public MemoryUse useFor(MemoryUse usual, long bytes) {
    return bytes > longMessageBytes() ? MemoryUse.LONG_MESSAGES : usual;
  }

  public OutgoingMessages outgoing() {
    return outgoing;
  }

  public MemoryAccount account(MemoryUse use) {
    return new MemoryAccount(this, use);
  }

  @SuppressWarnings("NullAway") // Every use has one.
  private Share share(MemoryUse use) {
    return shares.get(use);
  }

  public long usedBytes(MemoryUse use) {
    return share(use).used.get();
  }

  public long reserveBytes(MemoryUse use) {
    return use == MemoryUse.LONG_MESSAGES ? whole.longestBytes : share(use).reserve;
  }

  public long limitBytes(MemoryUse use) {
    return share(use).limit;
  }

  /** All unused memory, reserves included. Only a short-lived copy may take it. */
  public long unusedBytes() {
    return totalBytes - shares.values().stream().mapToLong(share -> share.used.get()).sum();
  }

  /** What is left of the shared pool. It is negative while the headroom is in use. */
  public long freeBytes() {
    return poolBytes - pooled.get() - unusedForLongMessages();
  }

  private long unusedForLongMessages() {
    long longest = whole.longestBytes;
    return longest == 0 ? 0 : Math.max(0, longest - usedBytes(MemoryUse.LONG_MESSAGES));
  }

  /** The free shared pool if the cache shrank to its reserve, less the next long message. */
  public long freeBytesWithoutCache() {
    Share cache = share(MemoryUse.CACHE);
    return freeBytes() + cache.beyondReserve(cache.used.get()) - wantedBytes();
  }

  /** Keeps room to read the longest stored message, so that it can always be delivered. */
  public void reserveForLongMessage(long bytes) {
    whole.longestBytes = bytes;
  }

  /** How much more a use could take now. */
  public long roomBytes(MemoryUse use) {
    long used = usedBytes(use);
    return Math.min(
        limitBytes(use) - used, Math.max(0, reserveBytes(use) - used) + Math.max(0, freeBytes()));
  }

  /** Whether a use may take this much more. A use that holds nothing may exceed its limit once. */
  public boolean hasRoom(MemoryUse use, long bytes) {
    long used = usedBytes(use);
    long reserve = reserveBytes(use);
    long after = used + bytes;
    return after <= reserve
        || ((used == 0 || after <= limitBytes(use))
            && after - Math.max(used, reserve) <= freeBytes());
  }

  /** Charges whether or not there is room, or with a negative number releases. */
  @SuppressWarnings("EnumOrdinal")
  public void charge(MemoryUse use, long bytes) {
    if (leased != null) {
      leased[use.ordinal()] += bytes;
    }
    Share share = share(use);
    long after = share.used.addAndGet(bytes);
    long change = share.beyondReserve(after) - share.beyondReserve(after - bytes);
    if (change != 0) {
      pooled.addAndGet(change);
    }
    if (bytes < 0 && whole.waiting > 0) {
      whole.onChange.run();
    }
  }

  /** Charges at once if there is room and nobody waits for the same use, and says whether. */
  public boolean tryCharge(MemoryUse use, long bytes) {
    synchronized (whole) {
      boolean room = hasRoom(use, bytes) && !hasWaiters(use);
      if (room) {
        charge(use, bytes);
      }
      return room;
    }
  }

  /**
   * Queues for memory, which is charged just before the task runs in {@link #grantRequests}.
   *
   * @param essential whether draining queues depends on the request. It is then also granted
   *     whenever its use holds nothing.
   */
  public MemoryRequest request(MemoryUse use, long bytes, boolean essential, Runnable granted) {
    MemoryRequest request = new MemoryRequest(use, bytes, essential, granted);
    synchronized (whole) {
      share(use).queue.add(request);
      whole.waiting++;
    }
    whole.onChange.run();
    return request;
  }

  /** Whether a request is waiting for memory of this use. */
  public boolean hasWaiters(MemoryUse use) {
    return whole.waiting > 0 && firstRequest(share(use)) != null;
  }

  private @Nullable MemoryRequest firstRequest(Share share) {
    synchronized (whole) {
      return share.queue.isEmpty() ? null : share.queue.iterator().next();
    }
  }

  private long wantedBytes() {
    MemoryRequest first = whole.waiting > 0 ? firstRequest(share(MemoryUse.LONG_MESSAGES)) : null;
    return first == null ? 0 : first.bytes;
  }

  /** Sets the callback for when {@link #grantRequests} may have work. Any thread may run it. */
  public void onChange(Runnable task) {
    whole.onChange = task;
  }

  /** Runs the tasks of the requests for which there is now room, oldest first for each use. */
  public void grantRequests() {
    if (whole.waiting > 0) {
      takeGranted().forEach(request -> request.granted.run());
    }
  }

  private List<MemoryRequest> takeGranted() {
    synchronized (whole) {
      List<MemoryRequest> granted = new ArrayList<>();
      for (Share share : shares.values()) {
        for (MemoryRequest first = firstRequest(share);
            first != null && first.fits();
            first = firstRequest(share)) {
          share.queue.remove(first);
          whole.waiting--;
          first.owner.charge(first.use, first.bytes);
          granted.add(first);
        }
      }
      return granted;
    }
  }

  /** A queued request for memory. */
  public final class MemoryRequest {
    private final MemoryBudget owner = MemoryBudget.this;
    private final MemoryUse use;
    private final long bytes;
    private final boolean essential;
    private final Runnable granted;

    private MemoryRequest(MemoryUse use, long bytes, boolean essential, Runnable granted) {
      this.use = use;
      this.bytes = bytes;
      this.essential = essential;
      this.granted = granted;
    }

    private boolean fits() {
      return hasRoom(use, bytes) || (essential && usedBytes(use) == 0);
    }

    /** Withdraws the request. False means that it has been granted, or was cancelled before. */
    public boolean cancel() {
      synchronized (whole) {
        if (!share(use).queue.remove(this)) {
          return false;
        }
        whole.waiting--;
      }
      whole.onChange.run();
      return true;
    }
  }
}
