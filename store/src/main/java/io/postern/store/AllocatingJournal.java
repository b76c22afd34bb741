package io.postern.store;

import io.postern.store.JournalWriter.Appended;
import io.postern.store.JournalWriter.WriteBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What a journal does on the appending thread, however its batches become durable: it gives records
 * their positions, gathers them into a write batch, and accounts for their disk space.
 */
abstract sealed class AllocatingJournal implements Journal permits ChronicleJournal, LeaderJournal {
  final PositionAllocator positions;
  final FreeSpace free;

  /** The position of the last record that was appended or recovered. */
  long lastPosition;

  private List<Appended> open = new ArrayList<>();
  private long openBytes;
  private long appendedBytes;
  private long setAsideBytes;

  /**
   * Begins with an empty batch.
   *
   * @param writtenBytes what the writer has counted so far
   * @param allocator makes the allocator, given the size of the disk
   */
  AllocatingJournal(
      FreeSpace free, long writtenBytes, Function<LongSupplier, PositionAllocator> allocator) {
    this.free = free;
    appendedBytes = writtenBytes;
    positions = allocator.apply(this::diskBytes);
  }

  @Override
  public long append(byte[] head, byte[] body) {
    return append(head, body, 0, body.length);
  }

  @Override
  public long append(byte[] head, byte[] body, int from, int length) {
    int bytes = Appended.checkedBytes(head, body, from, length);
    appendedBytes += bytes;
    openBytes += bytes;
    lastPosition = positions.next(bytes);
    open.add(new Appended(lastPosition, head, body, from, length));
    return lastPosition;
  }

  boolean hasOpenBatch() {
    return !open.isEmpty();
  }

  /** Closes the open batch, which may be empty. */
  WriteBatch takeBatch() {
    WriteBatch closed = new WriteBatch(open, openBytes);
    open = new ArrayList<>();
    openBytes = 0;
    return closed;
  }

  @Override
  public int oldestSegment() {
    return positions.oldest();
  }

  @Override
  public int currentSegment() {
    return positions.current();
  }

  @Override
  public long bytesIn(int first, int end) {
    return positions.bytesIn(first, end);
  }

  @Override
  public void setAside(long bytes) {
    setAsideBytes = bytes;
  }

  @Override
  public long indexBytes() {
    return OffsetIndex.heapBytesFor(positions.keptDiskBytes());
  }

  /** Divides the free space, of which {@code keptBackBytes} are not the journal's to use. */
  DiskSpace space(ReserveFile reserve, long keptBackBytes) {
    return DiskSpace.of(
        free.bytes(appendedBytes),
        reserve.withheldBytes(),
        setAsideBytes + keptBackBytes,
        positions);
  }

  /** How much of the disk the journal has or could have. */
  final long diskBytes() {
    return free.bytes(appendedBytes) + positions.keptDiskBytes();
  }
}
