package io.postern.manager.state;

import com.carrotsearch.hppc.IntArrayDeque;
import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.transport.message.Envelope;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Every queued message, as a row of primitives named by an int. What the journal keeps of a row
 * changes only through {@link DurableState}. The links, the lane and the cached body belong to the
 * queues, and are rebuilt at each start.
 *
 * <p>Owned by the core's thread.
 */
public final class Slots {
  public static final int NONE = -1;

  /** The slots in a chunk, which is the unit of memory and of sweeps. */
  public static final int CHUNK = SlotChunk.SIZE;

  /** It survives a restart. */
  public static final int DURABLE = 1;

  /** A consumer has it. */
  public static final int HANDED = 2;

  /** A consumer that may have seen it was lost. */
  public static final int DOUBTED = 4;

  /** It waits for its delivery time. */
  public static final int DELAYED = 8;

  /** Its sender asked for reports. */
  public static final int REPORTED = 16;

  /** Of the slots that share a record, this one counts the record's bytes as live. */
  static final int WEIGHED = 32;

  private static final int KEPT_ON_DISK = DURABLE | HANDED | DOUBTED | DELAYED;
  private static final int LINKED = 64;
  private static final int PRIORITY_SHIFT = 8;
  private static final int LANE_SHIFT = 12;
  private static final int NIBBLE = 0xf;
  private static final int INDEX = CHUNK - 1;

  /** The lowest chunks serve all passing traffic, and are never packed. */
  private static final int BUSY_CHUNKS = 4;

  private @Nullable SlotChunk[] chunks = new SlotChunk[1];
  private final BitSet fullChunks = new BitSet();
  private final IntObjectHashMap<Fragments> fragmented = new IntObjectHashMap<>();
  private final IntArrayDeque toPack = new IntArrayDeque();
  private long bytes;
  private long indexBytes;

  /** Kept so that a depth that hovers at a chunk's edge allocates nothing. */
  private @Nullable SlotChunk spare;

  /** Takes the lowest free slot, so that high chunks empty and are let go. */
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
      measure();
    }
    return chunk;
  }

  private SlotChunk take(int slot) {
    SlotChunk chunk = open(slot >>> SlotChunk.SHIFT);
    if (!chunk.taken.get(slot & INDEX)) {
      chunk.taken.set(slot & INDEX);
      chunk.untilPacked = Math.max(0, chunk.untilPacked - 1);
      if (++chunk.count == CHUNK) {
        filled(slot >>> SlotChunk.SHIFT, chunk);
      }
    }
    return chunk;
  }

  private void filled(int number, SlotChunk chunk) {
    fullChunks.set(number);
    if (number >= BUSY_CHUNKS && chunk.untilPacked == 0) {
      chunk.untilPacked = CHUNK;
      toPack.addLast(number);
    }
  }

  /** Whether {@link #packNext} has work. The chunk that filled last is still being linked. */
  public boolean hasChunkToPack() {
    return toPack.size() > 1;
  }

  /** Packs one chunk of a deep backlog, if any is due. No row reads differently for it. */
  public void packNext() {
    SlotChunk chunk = hasChunkToPack() ? chunks[toPack.removeFirst()] : null;
    if (chunk != null) {
      chunk.pack();
    }
  }

  void fill(Placement placement, Envelope message, int size) {
    SlotChunk chunk = take(placement.slot());
    int at = placement.slot() & INDEX;
    int flags = placement.flags() | (message.reportOptions() != 0 ? REPORTED : 0);
    chunk.queue.set(at, placement.queue());
    chunk.sequence.set(at, placement.sequence());
    chunk.position.set(at, 0);
    chunk.size.set(at, size);
    chunk.idHash.set(at, message.id().hashCode());
    chunk.bits.set(at, flags | message.priority() << PRIORITY_SHIFT);
    chunk.correlationHash.set(at, message.correlationHash());
    chunk.backouts.set(at, placement.backouts());
    chunk.expiration.set(at, message.expiration());
    chunk.due.set(at, message.deliveryTime());
  }

  void free(int slot) {
    SlotChunk chunk = chunk(slot);
    int number = slot >>> SlotChunk.SHIFT;
    chunk.queue.set(slot & INDEX, 0);
    chunk.taken.clear(slot & INDEX);
    if (chunk.count-- == CHUNK) {
      fullChunks.clear(number);
    }
    if (chunk.count == 0 && number > 0) {
      chunks[number] = null;
      spare = chunk;
      measure();
    }
    if (!fragmented.isEmpty()) {
      fragmented.remove(slot);
    }
  }

  private void measure() {
    bytes = 0;
    for (SlotChunk chunk : chunks) {
      bytes += chunk == null ? 0 : chunk.bytes();
    }
  }

  /** The most heap that the slots can take, as of when a chunk came or went, with their indexes. */
  public long bytes() {
    return bytes + indexBytes;
  }

  public void countIndexBytes(long change) {
    indexBytes += change;
  }

  private SlotChunk chunk(int slot) {
    return Objects.requireNonNull(chunks[slot >>> SlotChunk.SHIFT]);
  }

  /** Whether the slot holds a message. Every other question needs one that does. */
  public boolean holdsMessage(int slot) {
    int number = slot >>> SlotChunk.SHIFT;
    SlotChunk chunk = number < chunks.length ? chunks[number] : null;
    return chunk != null && (int) chunk.queue.get(slot & INDEX) != 0;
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

  /** The row as a record would state it. */
  public Placement placement(int slot) {
    int flags = bits(slot) & KEPT_ON_DISK;
    return new Placement(slot, queue(slot), sequence(slot), backouts(slot), flags);
  }

  public int queue(int slot) {
    return (int) chunk(slot).queue.get(slot & INDEX);
  }

  /** Orders the messages of a queue. Positions do not, because reclaiming moves records. */
  public long sequence(int slot) {
    return chunk(slot).sequence.get(slot & INDEX);
  }

  void sequence(int slot, long sequence) {
    chunk(slot).sequence.set(slot & INDEX, sequence);
  }

  /** Where the journal has its body, or zero if only memory has. */
  public long position(int slot) {
    return chunk(slot).position.get(slot & INDEX);
  }

  void locate(int slot, long position, @Nullable Fragments fragments) {
    chunk(slot).position.set(slot & INDEX, fragments == null ? position : fragments.first());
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

  public int size(int slot) {
    return (int) chunk(slot).size.get(slot & INDEX);
  }

  public int idHash(int slot) {
    return (int) chunk(slot).idHash.get(slot & INDEX);
  }

  public int correlationHash(int slot) {
    return (int) chunk(slot).correlationHash.get(slot & INDEX);
  }

  public int backouts(int slot) {
    return (int) chunk(slot).backouts.get(slot & INDEX);
  }

  void backouts(int slot, int backouts) {
    chunk(slot).backouts.set(slot & INDEX, backouts);
  }

  public long expiration(int slot) {
    return chunk(slot).expiration.get(slot & INDEX);
  }

  public long deliveryTime(int slot) {
    return chunk(slot).due.get(slot & INDEX);
  }

  private int bits(int slot) {
    return (char) chunk(slot).bits.get(slot & INDEX);
  }

  public int priority(int slot) {
    return bits(slot) >>> PRIORITY_SHIFT & NIBBLE;
  }

  public boolean has(int slot, int flag) {
    return (bits(slot) & flag) != 0;
  }

  void set(int slot, int flag, boolean on) {
    change(slot, flag, on ? flag : 0);
  }

  private void change(int slot, int cleared, int set) {
    Column bits = chunk(slot).bits;
    bits.set(slot & INDEX, (bits.get(slot & INDEX) & ~cleared) | set);
  }

  /** Whether it waits in a lane of its queue, for anyone to take. */
  public boolean isLinked(int slot) {
    return has(slot, LINKED);
  }

  public int lane(int slot) {
    return bits(slot) >>> LANE_SHIFT;
  }

  public void markLinked(int slot, int lane) {
    change(slot, NIBBLE << LANE_SHIFT, LINKED | lane << LANE_SHIFT);
  }

  public void markUnlinked(int slot) {
    set(slot, LINKED, false);
  }

  public int next(int slot) {
    return (int) chunk(slot).next.get(slot & INDEX);
  }

  public void next(int slot, int next) {
    chunk(slot).next.set(slot & INDEX, next);
  }

  public int previous(int slot) {
    return (int) chunk(slot).previous.get(slot & INDEX);
  }

  public void previous(int slot, int previous) {
    chunk(slot).previous.set(slot & INDEX, previous);
  }

  public @Nullable Envelope body(int slot) {
    @Nullable Envelope[] bodies = chunk(slot).bodies;
    return bodies == null ? null : bodies[slot & INDEX];
  }

  /** Caches a body that is not in memory, or with null drops one that is. */
  public void body(int slot, @Nullable Envelope body) {
    SlotChunk chunk = chunk(slot);
    if (chunk.bodies == null) {
      chunk.bodies = new Envelope[CHUNK];
    }
    chunk.bodies[slot & INDEX] = body;
    chunk.bodyCount += body == null ? -1 : 1;
    if (chunk.bodyCount == 0 && chunk.count > CHUNK / 2) {
      chunk.bodies = null;
    }
  }
}
