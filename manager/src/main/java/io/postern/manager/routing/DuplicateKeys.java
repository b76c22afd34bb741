package io.postern.manager.routing;

import io.netty.buffer.ByteBuf;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.trace.LogQuota;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Fields;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.frame.BranchId;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The business keys that each destination has taken within its window. A key is written in the same
 * write batch as its message. An open transaction holds no key, so of two the first to commit wins.
 * A prepared branch holds its keys until it is decided.
 *
 * <p>Owned by the core's thread.
 */
public final class DuplicateKeys {
  public static final String REGISTER = "duplicate-keys";

  /** The most journal that one record about a key takes. */
  static final int RECORD_BYTES = 128;

  private static final Logger LOG = LoggerFactory.getLogger(DuplicateKeys.class);
  private static final int LOGGED_PER_MINUTE = 20;

  /** The heap of a key's two tree nodes, and that of a group of keys. */
  private static final int INDEX_BYTES = 80;

  private static final int GROUP_BYTES = 160;

  /** Keys outlive their messages, so consumers cannot make room. They get a third of the budget. */
  private static final int BUDGET_SHARE = 3;

  /** DUPMAX does not bound the keys on ever new topics, so those get only half of that share. */
  private static final int AD_HOC_SHARE = 2;

  /** Past half of that share, the keys of bridges displace their own oldest. */
  private static final int BRIDGED_SHARE = 2;

  /** More than one, so that a destination whose DUPMAX was lowered comes down to it. */
  private static final int EVICTED_PER_KEY = 8;

  private static final int ERASED_PER_SWEEP = 1000;
  private static final int SWEEP_PAUSE_MS = 10;

  /** Keys are erased this late, so that many share one write batch. */
  private static final int SWEEP_DELAY_MS = 1000;

  private static final String COMMITTED = "";
  private static final Comparator<Remembered> OLDEST_FIRST =
      Comparator.comparingLong(key -> key.entry.sequence);

  private final Log log;
  private final Scheduler scheduler;
  private final Capacity capacity;
  private final Register<Entry> entries;
  private final MemoryAccount indexMemory;
  private final LogQuota logQuota;
  private final Scheduler.Timer sweep;
  private final Map<String, NavigableSet<Remembered>> byDestination = new HashMap<>();
  private final Map<String, NavigableSet<Remembered>> byBranch = new HashMap<>();
  private final NavigableSet<Remembered> byExpiry =
      new TreeSet<>(
          Comparator.<Remembered>comparingLong(key -> key.entry.untilMs())
              .thenComparing(OLDEST_FIRST));

  /** The queues that may have keys outside a window that has changed, by their groups of keys. */
  private final Map<String, Definition> altered = new LinkedHashMap<>();

  private long lastSequence;
  private long indexed;
  private long indexedAdHoc;
  private long indexedBridged;
  private long dropped;

  /**
   * A key's entry in the register.
   *
   * @param branch the digest of the prepared branch that holds it, or {@link #COMMITTED}
   */
  private record Entry(long sequence, long takenMs, int windowSeconds, int maxKeys, String branch) {
    boolean isHeld() {
      return !branch.equals(COMMITTED);
    }

    long untilMs() {
      return takenMs + 1000L * windowSeconds;
    }

    static void write(ByteBuf out, Entry entry) {
      out.writeLong(entry.sequence).writeLong(entry.takenMs);
      Fields.writeText(out.writeInt(entry.windowSeconds).writeInt(entry.maxKeys), entry.branch);
    }

    static Entry read(ByteBuf in) {
      return new Entry(
          in.readLong(), in.readLong(), in.readInt(), in.readInt(), Fields.readText(in));
    }
  }

  private record Remembered(String name, Entry entry) {}

  DuplicateKeys(Log log, Scheduler scheduler, Capacity capacity) {
    this.log = log;
    this.scheduler = scheduler;
    this.capacity = capacity;
    entries = new Register<>(log, REGISTER, Entry::write, Entry::read);
    indexMemory = log.budget().account(MemoryUse.STORED);
    logQuota = new LogQuota(LOG, scheduler, "duplicates", LOGGED_PER_MINUTE);
    sweep = scheduler.timer(this::sweep);
  }

  /** Indexes the recovered keys, and frees those of any branch that a salvage has dropped. */
  public void activate(Stream<BranchId> prepared) {
    entries.forEach((name, entry) -> index(new Remembered(name, entry)));
    Set<String> known = prepared.map(DuplicateKeys::nameOf).collect(Collectors.toSet());
    for (String branch : new TreeSet<>(byBranch.keySet())) {
      if (!known.contains(branch)) {
        decide(branch, false);
      }
    }
  }

  private static String nameOf(@Nullable BranchId branch) {
    return branch == null ? COMMITTED : DuplicateKey.digest(branch.toString());
  }

  /** Refuses a key that a prepared branch holds, since nobody knows yet whether it is a repeat. */
  public void checkNotHeld(DuplicateKey key) {
    for (String name : key.originals()) {
      Entry entry = entries.get(name);
      if (entry != null && entry.isHeld()) {
        throw Reason.OBJECT_IN_USE.because(
            "A prepared XA branch has a message for %s with the same duplicate id. Send again once it has committed or rolled back"
                .formatted(key.destination()));
      }
    }
  }

  /** Refuses a key that has no room. Only a bridge's keys are forgotten early to make some. */
  void checkRoomFor(DuplicateKey key) {
    NavigableSet<Remembered> own = byDestination.get(DuplicateKey.groupOf(key.name()));
    if (originalOf(key) == null && (own == null || own.size() < key.keptKeys())) {
      checkShare(key);
    }
    capacity.checkHeap(DuplicateKey.HEAP_BYTES);
    capacity.checkDisk(DuplicateKey.DISK_BYTES);
  }

  private void checkShare(DuplicateKey key) {
    if (heapBytes() >= limitBytes()) {
      throw Reason.Q_SPACE_NOT_AVAILABLE.because(
          "Duplicate ids have filled their %s MB, so %s can take no new one. Lower DUPMAX or DUPWIN, or enlarge the heap"
              .formatted(limitBytes() >> 20, key.destination()));
    }
    if (isAdHocShareFull(key)) {
      throw Reason.Q_SPACE_NOT_AVAILABLE.because(
          "Duplicate ids of topics and temporary queues have filled their %s MB, so %s can take no new one until some expire. Lower DUPWIN, or enlarge the heap"
              .formatted((limitBytes() / AD_HOC_SHARE) >> 20, key.destination()));
    }
  }

  private boolean isAdHocShareFull(DuplicateKey key) {
    return DuplicateKey.isAdHoc(key.name())
        && indexedAdHoc * DuplicateKey.HEAP_BYTES >= limitBytes() / AD_HOC_SHARE;
  }

  /** What all keys are charged. */
  public long heapBytes() {
    return entries.heapBytes() + indexMemory.bytes();
  }

  /** The {@link #heapBytes} at which new keys are refused. */
  public long limitBytes() {
    return log.budget().totalBytes() / BUDGET_SHARE;
  }

  /** The duplicates that have been dropped since the start. */
  public long dropped() {
    return dropped;
  }

  /**
   * Says whether a message is a duplicate, which its caller must then drop. The key's entry is
   * written again, so that the sender's answer waits until the first message is durable, and in a
   * group comes only from the true leader.
   */
  public boolean dropIfRepeat(DuplicateKey key, Envelope message) {
    Remembered original = originalOf(key);
    if (original == null) {
      return false;
    }
    entries.put(original.name, original.entry);
    dropped++;
    if (logQuota.admits(key.destination().name())) {
      LOG.info(
          "Dropped {} for {}, which has had a message with its duplicate id",
          message.id(),
          Printable.of(key.destination().toString()));
    }
    return true;
  }

  private @Nullable Remembered originalOf(DuplicateKey key) {
    for (String name : key.originals()) {
      Entry entry = entries.get(name);
      if (entry != null && (entry.isHeld() || isInWindow(entry, key.windowSeconds()))) {
        return new Remembered(name, entry);
      }
    }
    return null;
  }

  /** A window that has been shortened since counts at once. */
  private boolean isInWindow(Entry entry, int windowSeconds) {
    return scheduler.nowMs() < Math.min(entry.untilMs(), entry.takenMs + 1000L * windowSeconds);
  }

  /** Remembers a key, or with a branch holds it until that is decided. */
  public void add(DuplicateKey key, @Nullable BranchId branch) {
    put(key.name(), key.windowSeconds(), key.maxKeys(), nameOf(branch));
    if (DuplicateKey.isBridged(key.name())) {
      displaceOldest(key);
    }
  }

  private void displaceOldest(DuplicateKey key) {
    NavigableSet<Remembered> group =
        byDestination.getOrDefault(
            DuplicateKey.groupOf(key.name()), Collections.emptyNavigableSet());
    for (int i = 0; i < EVICTED_PER_KEY && group.size() > key.keptKeys() && isCrowded(key); i++) {
      erase(group.first());
    }
  }

  private boolean isCrowded(DuplicateKey bridged) {
    return indexedBridged * DuplicateKey.HEAP_BYTES >= limitBytes() / BRIDGED_SHARE
        || heapBytes() >= limitBytes()
        || isAdHocShareFull(bridged);
  }

  /** Starts the windows of a prepared branch's keys, or frees them. */
  public void decide(BranchId branch, boolean commit) {
    if (!byBranch.isEmpty()) {
      decide(nameOf(branch), commit);
    }
  }

  private void decide(String branch, boolean commit) {
    for (Remembered key :
        List.copyOf(byBranch.getOrDefault(branch, Collections.emptyNavigableSet()))) {
      if (commit) {
        put(key.name, key.entry.windowSeconds, key.entry.maxKeys, COMMITTED);
      } else {
        erase(key);
      }
    }
  }

  private void put(String name, int windowSeconds, int maxKeys, String branch) {
    Entry earlier = entries.get(name);
    if (earlier != null) {
      unindex(new Remembered(name, earlier));
    }
    Entry entry = new Entry(lastSequence + 1, scheduler.nowMs(), windowSeconds, maxKeys, branch);
    entries.put(name, entry);
    NavigableSet<Remembered> group = index(new Remembered(name, entry));
    for (int i = 0; !entry.isHeld() && group.size() > maxKeys && i < EVICTED_PER_KEY; i++) {
      erase(group.first());
    }
  }

  private void erase(Remembered key) {
    unindex(key);
    entries.remove(key.name);
  }

  /** Returns the key's group: its branch's keys, or else its destination's. */
  private NavigableSet<Remembered> index(Remembered key) {
    lastSequence = Math.max(lastSequence, key.entry.sequence);
    NavigableSet<Remembered> group =
        groupsFor(key).computeIfAbsent(groupOf(key), unused -> new TreeSet<>(OLDEST_FIRST));
    group.add(key);
    if (!key.entry.isHeld()) {
      byExpiry.add(key);
      sweep.scheduleBy(key.entry.untilMs() + SWEEP_DELAY_MS);
    }
    charge(key, 1);
    return group;
  }

  private void unindex(Remembered key) {
    groupsFor(key)
        .computeIfPresent(
            groupOf(key), (same, group) -> group.remove(key) && group.isEmpty() ? null : group);
    byExpiry.remove(key);
    charge(key, -1);
  }

  private Map<String, NavigableSet<Remembered>> groupsFor(Remembered key) {
    return key.entry.isHeld() ? byBranch : byDestination;
  }

  private static String groupOf(Remembered key) {
    return key.entry.isHeld() ? key.entry.branch : DuplicateKey.groupOf(key.name);
  }

  /** Disk is kept for erasing each key, and for committing a held one. */
  private void charge(Remembered key, int sign) {
    log.reserveDisk((long) sign * RECORD_BYTES * (key.entry.isHeld() ? 2 : 1));
    indexed += sign;
    indexedAdHoc += DuplicateKey.isAdHoc(key.name) ? sign : 0;
    indexedBridged += DuplicateKey.isBridged(key.name) ? sign : 0;
    indexMemory.set(
        indexed * INDEX_BYTES + (long) GROUP_BYTES * (byDestination.size() + byBranch.size()));
  }

  /** Has a queue's keys cut down to its window, which is how an operator makes room. */
  void definitionChanged(Definition changed) {
    if (changed.type() == ObjectType.QLOCAL && !byDestination.isEmpty()) {
      for (String group : DuplicateKey.groupsOf(Address.queue(changed.name()))) {
        if (byDestination.containsKey(group)) {
          altered.put(group, changed);
          sweep.scheduleBy(scheduler.nowMs() + SWEEP_PAUSE_MS);
        }
      }
    }
  }

  private void sweep() {
    long nowMs = scheduler.nowMs();
    for (int i = 0; i < ERASED_PER_SWEEP && !log.isBatchFull(); i++) {
      Remembered key = nextDue(nowMs);
      if (key == null) {
        break;
      }
      erase(key);
    }
    if (nextDue(nowMs) != null) {
      sweep.scheduleBy(nowMs + SWEEP_PAUSE_MS);
    } else if (!byExpiry.isEmpty()) {
      sweep.scheduleBy(byExpiry.first().entry.untilMs() + SWEEP_DELAY_MS);
    }
  }

  private @Nullable Remembered nextDue(long nowMs) {
    for (Iterator<Map.Entry<String, Definition>> queues = altered.entrySet().iterator();
        queues.hasNext();
        queues.remove()) {
      Map.Entry<String, Definition> queue = queues.next();
      NavigableSet<Remembered> keys = byDestination.get(queue.getKey());
      if (keys != null
          && (keys.size() > queue.getValue().get(Attribute.DUPMAX)
              || !isInWindow(keys.first().entry, queue.getValue().get(Attribute.DUPWIN)))) {
        return keys.first();
      }
    }
    return byExpiry.isEmpty() || byExpiry.first().entry.untilMs() > nowMs ? null : byExpiry.first();
  }
}
