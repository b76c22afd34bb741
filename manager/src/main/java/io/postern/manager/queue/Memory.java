package io.postern.manager.queue;

/**
 * How a queue manager shares out its heap.
 *
 * @param heapBytes what the slots of queued messages are measured against
 * @param cacheBytes the most for the content of queued messages; the rest is read back from disk
 * @param uncommittedBytes the most for the sends of open transactions
 * @param fragmentBytes the unit in which a long message goes to the journal
 */
public record Memory(long heapBytes, long cacheBytes, long uncommittedBytes, int fragmentBytes) {
  /** What a queue manager needs for itself, whatever it holds. */
  private static final long FIXED_BYTES = 32L * 1024 * 1024;

  public static Memory of(long maxHeapBytes, long cacheBytes) {
    long heapBytes = Math.max(maxHeapBytes / 2, maxHeapBytes - FIXED_BYTES);
    return new Memory(heapBytes, cacheBytes, maxHeapBytes / 4, 256 * 1024);
  }

  public long uncommittedBytesBeside(long slotBytes) {
    return Math.min(uncommittedBytes, (heapBytes - slotBytes) / 3);
  }

  /** The cache makes way as slots take more of the heap, down to what read-ahead needs. */
  long cacheBytesBeside(long slotBytes) {
    return Math.min(cacheBytes, Math.max(heapBytes / 128, heapBytes / 2 - slotBytes));
  }

  /** From here on, a subscriber that has fallen far behind is given up. */
  public boolean isTight(long slotBytes) {
    return slotBytes > heapBytes / 2;
  }

  /** From here on, sends are refused. */
  public boolean isFull(long slotBytes) {
    return slotBytes > heapBytes / 5 * 4;
  }
}
