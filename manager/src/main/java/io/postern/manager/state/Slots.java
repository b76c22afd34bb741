package io.postern.manager.state;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.transport.message.Envelope;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Every queued message, as a row of primitives. A row's index is its <i>slot</i>. Journalled fields
 * change only through {@link DurableState}. The two links, the lane and the cached body belong to
 * the queues, and are rebuilt at each start. Only the packages state, queue and reclaim see this
 * class; the others have {@link QueuedMessages}.
 *
 * <p>Owned by the core's thread.
 */
public final class Slots implements QueuedMessages {
  /** The slots in a chunk, which is the unit of memory and of sweeps. */
  public static final int CHUNK = SlotChunk.SIZE;

  /** The heap of a slot without a correlation id, an expiry or a delivery time. */
  static final int PLAIN_BYTES = 42;

  /** Only sizes above this are tracked for {@link #longestSize}. */
  private static final int LONG_BYTES = 256 * 1024;

  /** It survives a restart. */
  public static final int DURABLE = 1;

  /** It has been delivered to a consumer, and is not settled. */
  public static final int DELIVERED = 2;

  /** It was delivered to a consumer that was then lost, so it counts as redelivered. */
  public static final int POSSIBLY_DELIVERED = 4;

  /** It waits for its delivery time. */
  public static final int DELAYED = 8;

  /** Its sender asked for reports. */
  private static final int WANTS_REPORT = 16;

  /** Of the slots that share a record, this one counts the record's bytes as live. */
  static final int COUNTS_RECORD = 32;

  /** It is persistent and asks for reports, so disk is set aside for one. */
  static final int REPORT_RESERVED = 128;

  private static final int KEPT_ON_DISK = DURABLE | DELIVERED | POSSIBLY_DELIVERED | DELAYED;
  private static final int LINKED = 64;
  private static final int PRIORITY_SHIFT = 8;
  private static final int LANE_SHIFT = 12;
  private static final int NIBBLE = 0xf;
  private static final int INDEX = CHUNK - 1;

  private @Nullable SlotChunk[] chunks = new SlotChunk[1];
  private final BitSet fullChunks = new BitSet();
  private final IntObjectHashMap<Fragments> fragmented = new IntObjectHashMap<>();

  /** How many long messages there are of each size. */
  private final TreeMap<Integer, Integer> longSizes = new TreeMap<>();

  private long bytes;
  private long vacant;
  private long heldBytes;
  private int bodyTables;

  /** Kept so that a depth that hovers at a chunk's edge allocates nothing. */
  private @Nullable SlotChunk spare;

  private @Nullable Envelope @Nullable [] spareBodies;

  /** Takes the lowest free slot, so that high chunks empty and are freed. */
  public int reserve() {
    int number = fullChunks.nextClearBit(0);
    int slot = (number << SlotChunk.SHIFT) + open(number).taken.nextClearBit(0);
    take(slot);
    return slot;
  }

  private SlotChunk open(int number) {
    if (number >= chunks.length) {
      chunks = Arrays.copyOf(chunks, Math.max(number + 1, 2 * chunks.length));
    }
    SlotChunk chunk = chunks[number];
    if (chunk == null) {
      chunk = spare != null ? spare : new SlotChunk();
      spare = null;
      chunks[number] = chunk;
      bytes += chunk.bytes();
      vacant += CHUNK;
    }
    return chunk;
  }

  private SlotChunk take(int slot) {
    SlotChunk chunk = open(slot >>> SlotChunk.SHIFT);
    if (!chunk.taken.get(slot & INDEX)) {
      chunk.taken.set(slot & INDEX);
      vacant--;
      if (++chunk.count == CHUNK) {
        fullChunks.set(slot >>> SlotChunk.SHIFT);
      }
    }
    return chunk;
  }

  void fill(Placement placement, Envelope message, int size) {
    SlotChunk chunk = take(placement.slot());
    int at = placement.slot() & INDEX;
    int flags = placement.flags();
    if (message.reportOptions() != 0) {
      flags |= message.persistent() ? WANTS_REPORT | REPORT_RESERVED : WANTS_REPORT;
    }
    chunk.queue[at] = placement.queue();
    chunk.sequence[at] = placement.sequence();
    chunk.widenBounds(placement.sequence(), message.priority());
    chunk.position[at] = 0;
    chunk.size[at] = size;
    chunk.idHash[at] = message.id().hashCode();
    chunk.bits[at] = (char) (flags | message.priority() << PRIORITY_SHIFT);
    bytes -= chunk.bytes();
    chunk.backouts = SlotChunk.with(chunk.backouts, at, placement.backouts());
    chunk.correlationHash = SlotChunk.with(chunk.correlationHash, at, message.correlationHash());
    chunk.expiration = SlotChunk.with(chunk.expiration, at, message.expiration());
    chunk.deliveryTime = SlotChunk.with(chunk.deliveryTime, at, message.deliveryTime());
    bytes += chunk.bytes();
    heldBytes += (flags & DELIVERED) != 0 ? DELIVERY_BYTES : 0;
    if (size > LONG_BYTES) {
      longSizes.merge(size, 1, Integer::sum);
    }
  }

  void free(int slot) {
    SlotChunk chunk = chunk(slot);
    int number = slot >>> SlotChunk.SHIFT;
    set(slot, DELIVERED, false);
    if (size(slot) > LONG_BYTES) {
      longSizes.computeIfPresent(size(slot), (size, count) -> count == 1 ? null : count - 1);
    }
    vacant++;
    chunk.queue[slot & INDEX] = 0;
    chunk.taken.clear(slot & INDEX);
    if (chunk.count-- == CHUNK) {
      fullChunks.clear(number);
    }
    if (chunk.count == 0 && number > 0) {
      chunks[number] = null;
      spare = chunk;
      bytes -= chunk.bytes();
      vacant -= CHUNK;
    }
    if (!fragmented.isEmpty()) {
      fragmented.remove(slot);
    }
  }

  /** The heap that the slots take, without cached content. */
  public long bytes() {
    return bytes;
  }

  /** How many messages fit in the chunks that exist. */
  long vacant() {
    return vacant;
  }

  /** The size of the longest message, or zero if none is long. */
  int longestSize() {
    return longSizes.isEmpty() ? 0 : longSizes.lastKey();
  }

  /** The heap of the deliveries in flight. */
  long heldBytes() {
    return heldBytes;
  }

  private SlotChunk chunk(int slot) {
    return Objects.requireNonNull(chunks[slot >>> SlotChunk.SHIFT]);
  }

  /** Whether the slot holds a message. Every other accessor requires that. */
  public boolean holdsMessage(int slot) {
    int number = slot >>> SlotChunk.SHIFT;
    SlotChunk chunk = number < chunks.length ? chunks[number] : null;
    return chunk != null && chunk.queue[slot & INDEX] != 0;
  }

  /** The first slot at or after this one that holds a message, or {@link #NONE}. */
  public int firstFrom(int slot) {
    int index = slot & INDEX;
    for (int number = slot >>> SlotChunk.SHIFT; number < chunks.length; number++, index = 0) {
      SlotChunk chunk = chunks[number];
      int found = chunk == null ? NONE : chunk.taken.nextSetBit(index);
      if (found != NONE) {
        return (number << SlotChunk.SHIFT) + found;
      }
    }
    return NONE;
  }

  /** The first slot at or after this one whose content is in memory, or {@link #NONE}. */
  public int firstCachedFrom(int slot) {
    int index = slot & INDEX;
    for (int number = slot >>> SlotChunk.SHIFT; number < chunks.length; number++, index = 0) {
      SlotChunk chunk = chunks[number];
      @Nullable Envelope[] bodies = chunk == null ? null : chunk.bodies;
      for (int at = index; bodies != null && at < CHUNK; at++) {
        if (bodies[at] != null) {
          return (number << SlotChunk.SHIFT) + at;
        }
      }
    }
    return NONE;
  }

  /** How many chunks there are, counting those that have been freed. */
  public int chunkCount() {
    return chunks.length;
  }

  /** False if a chunk surely has no message of these priorities, a bit each, in this range. */
  public boolean mayHold(int number, int priorities, long fromSequence, long toSequence) {
    SlotChunk chunk = chunks[number];
    return chunk != null
        && (chunk.priorities & priorities) != 0
        && chunk.highestSequence >= fromSequence
        && chunk.lowestSequence <= toSequence;
  }

  /**
   * Gives the slots of a chunk that a queue has, and makes {@link #mayHold} exact for the chunk.
   */
  public void scan(int number, int queue, IntConsumer visitor) {
    SlotChunk chunk = Objects.requireNonNull(chunks[number]);
    chunk.clearBounds();
    for (int at = 0; at < CHUNK; at++) {
      if (chunk.queue[at] != 0) {
        chunk.widenBounds(chunk.sequence[at], chunk.bits[at] >>> PRIORITY_SHIFT & NIBBLE);
      }
      if (chunk.queue[at] == queue) {
        visitor.accept((number << SlotChunk.SHIFT) + at);
      }
    }
  }

  /** The row as a record would state it. */
  public Placement placement(int slot) {
    int flags = bits(slot) & KEPT_ON_DISK;
    return new Placement(slot, queue(slot), sequence(slot), backouts(slot), flags);
  }

  public int queue(int slot) {
    return chunk(slot).queue[slot & INDEX];
  }

  @Override
  public long sequence(int slot) {
    return chunk(slot).sequence[slot & INDEX];
  }

  void sequence(int slot, long sequence) {
    chunk(slot).sequence[slot & INDEX] = sequence;
    chunk(slot).widenBounds(sequence, priority(slot));
  }

  /** Where the journal has its body, or zero if only memory has. */
  public long position(int slot) {
    return chunk(slot).position[slot & INDEX];
  }

  void locate(int slot, long position, @Nullable Fragments fragments) {
    chunk(slot).position[slot & INDEX] = fragments == null ? position : fragments.first();
    if (fragments != null) {
      fragmented.put(slot, fragments);
    } else if (!fragmented.isEmpty()) {
      fragmented.remove(slot);
    }
  }

  /** All the positions of a body that the journal has. */
  public Fragments fragments(int slot) {
    Fragments several = fragmented.get(slot);
    return several != null ? several : new Fragments(size(slot), new long[] {position(slot)});
  }

  @Override
  public int size(int slot) {
    return chunk(slot).size[slot & INDEX];
  }

  public int idHash(int slot) {
    return chunk(slot).idHash[slot & INDEX];
  }

  public int correlationHash(int slot) {
    int[] column = chunk(slot).correlationHash;
    return column == null ? 0 : column[slot & INDEX];
  }

  public int backouts(int slot) {
    int[] column = chunk(slot).backouts;
    return column == null ? 0 : column[slot & INDEX];
  }

  void backouts(int slot, int backouts) {
    SlotChunk chunk = chunk(slot);
    chunk.backouts = SlotChunk.with(chunk.backouts, slot & INDEX, backouts);
  }

  @Override
  public long expiration(int slot) {
    long[] column = chunk(slot).expiration;
    return column == null ? 0 : column[slot & INDEX];
  }

  public long deliveryTime(int slot) {
    long[] column = chunk(slot).deliveryTime;
    return column == null ? 0 : column[slot & INDEX];
  }

  private int bits(int slot) {
    return chunk(slot).bits[slot & INDEX];
  }

  public int priority(int slot) {
    return bits(slot) >>> PRIORITY_SHIFT & NIBBLE;
  }

  @Override
  public boolean isDurable(int slot) {
    return has(slot, DURABLE);
  }

  @Override
  public boolean wantsReport(int slot) {
    return has(slot, WANTS_REPORT);
  }

  public boolean has(int slot, int flag) {
    return (bits(slot) & flag) != 0;
  }

  void set(int slot, int flag, boolean on) {
    if (flag == DELIVERED && on != has(slot, DELIVERED)) {
      heldBytes += on ? DELIVERY_BYTES : -DELIVERY_BYTES;
    }
    change(slot, flag, on ? flag : 0);
  }

  private void change(int slot, int cleared, int set) {
    char[] bits = chunk(slot).bits;
    bits[slot & INDEX] = (char) ((bits[slot & INDEX] & ~cleared) | set);
  }

  /** Whether the slot holds a message that waits in a lane of its queue, for anyone to take. */
  public boolean isWaiting(int slot) {
    return holdsMessage(slot) && has(slot, LINKED);
  }

  public int lane(int slot) {
    return bits(slot) >>> LANE_SHIFT;
  }

  public void markLinked(int slot, int lane) {
    change(slot, NIBBLE << LANE_SHIFT, LINKED | lane << LANE_SHIFT);
  }

  /** Notes who has a message that is in no lane, by a number that no lane has. */
  public void markHolder(int slot, int holder) {
    change(slot, NIBBLE << LANE_SHIFT, holder << LANE_SHIFT);
  }

  public void markUnlinked(int slot) {
    set(slot, LINKED, false);
  }

  /**
   * One of two ints that belong to whichever structure holds the slot: a Backlog, a DelayTree, a
   * SlotChain or a DelayLine. Each of those names what it keeps in them.
   */
  public int firstLink(int slot) {
    return chunk(slot).firstLink[slot & INDEX];
  }

  public void firstLink(int slot, int value) {
    chunk(slot).firstLink[slot & INDEX] = value;
  }

  public int secondLink(int slot) {
    return chunk(slot).secondLink[slot & INDEX];
  }

  public void secondLink(int slot, int value) {
    chunk(slot).secondLink[slot & INDEX] = value;
  }

  @Override
  public @Nullable Envelope body(int slot) {
    @Nullable Envelope[] bodies = chunk(slot).bodies;
    return bodies == null ? null : bodies[slot & INDEX];
  }

  /** Caches a body that is not in memory, or with null drops one that is. */
  public void body(int slot, @Nullable Envelope body) {
    SlotChunk chunk = chunk(slot);
    if (chunk.bodies == null) {
      chunk.bodies = spareBodies != null ? spareBodies : new Envelope[CHUNK];
      spareBodies = null;
      bodyTables++;
    }
    chunk.bodies[slot & INDEX] = body;
    chunk.bodyCount += body == null ? -1 : 1;
    if (chunk.bodyCount == 0) {
      spareBodies = chunk.bodies;
      chunk.bodies = null;
      bodyTables--;
    }
  }

  /** The heap of the tables that point at cached content. */
  public long bodyTableBytes() {
    return (long) bodyTables * CHUNK * Integer.BYTES;
  }
}
