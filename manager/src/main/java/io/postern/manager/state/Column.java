package io.postern.manager.state;

/**
 * One number for each slot of a chunk, kept as a straight line and each number's distance above it.
 * Messages that were queued one after another differ little, so a packed column needs few bits for
 * each, or none. Any number can still be read directly, and one that does not fit unpacks it.
 *
 * <p>Owned by the core's thread.
 */
final class Column {
  private static final int SIZE = SlotChunk.SIZE;
  private static final long[] NO_DISTANCES = {0};

  /** The bits of one number. All arithmetic wraps round at this width. */
  private final int width;

  private long start;
  private long step;

  /** The bits of one distance: zero or a power of two, so that none lies across two words. */
  private int bits;

  private long mask;
  private long[] distances = NO_DISTANCES;
  private boolean used;

  /** A column of zeros, which takes no room. */
  Column(int width) {
    this.width = width;
  }

  /** A number, of which only the column's width counts. A shift takes the bit within its word. */
  long get(int index) {
    int bit = index * bits;
    return start + step * index + ((distances[bit >>> 6] >>> bit) & mask);
  }

  void set(int index, long value) {
    long distance = (value - start - step * index) & maskOf(width);
    if ((distance & ~mask) != 0) {
      used = true;
      recode(0, 0, width);
      distance = value & mask;
    }
    if (bits > 0) {
      int bit = index * bits;
      distances[bit >>> 6] = (distances[bit >>> 6] & ~(mask << bit)) | (distance << bit);
    }
  }

  /** Draws the line from the first number to the last, and drops the bits that this spares. */
  void pack() {
    if (bits < width) {
      return;
    }
    long first = get(0);
    long slope = signed(get(SIZE - 1) - first) / (SIZE - 1);
    long lowest = 0;
    long highest = 0;
    for (int index = 1; index < SIZE; index++) {
      long distance = signed(get(index) - first - slope * index);
      lowest = Math.min(lowest, distance);
      highest = Math.max(highest, distance);
    }
    int needed = Long.SIZE - Long.numberOfLeadingZeros(highest - lowest);
    int narrower = needed <= 1 ? needed : Integer.highestOneBit(needed - 1) * 2;
    if (narrower < width) {
      recode(first + lowest, slope, narrower);
    }
  }

  private void recode(long newStart, long newStep, int newBits) {
    long newMask = maskOf(newBits);
    long[] recoded = newBits == 0 ? NO_DISTANCES : new long[SIZE * newBits / Long.SIZE];
    boolean blank = bits == 0 && start == 0 && step == 0;
    for (int index = 0; index < SIZE && newBits > 0 && !blank; index++) {
      int bit = index * newBits;
      recoded[bit >>> 6] |= ((get(index) - newStart - newStep * index) & newMask) << bit;
    }
    start = newStart;
    step = newStep;
    bits = newBits;
    mask = newMask;
    distances = recoded;
  }

  private long signed(long number) {
    return (number << (Long.SIZE - width)) >> (Long.SIZE - width);
  }

  private static long maskOf(int bits) {
    return bits == 0 ? 0 : -1L >>> (Long.SIZE - bits);
  }

  /** The heap that it would take unpacked, or zero if it has only ever held zeros. */
  int unpackedBytes() {
    return used ? SIZE * width / Byte.SIZE : 0;
  }
}
