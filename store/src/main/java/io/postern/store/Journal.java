package io.postern.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An ordered log of records, made durable in atomic write batches.
 *
 * <p>One thread, the writer, owns every method but {@link #read} and {@link #durable}. None of the
 * writer's methods but {@link #close} waits for the disk, except that {@link #submit} may sync a
 * small batch itself while syncs are taking under 200 microseconds.
 *
 * <p>A position names a record for as long as its segment is kept, across restarts. Positions are
 * positive and only grow. The upper half of one is the number of its segment.
 */
public interface Journal extends AutoCloseable {
  /** Up to this size a sync's fixed cost dominates, so group commit pays. */
  int SMALL_BATCH_BYTES = 96 << 10;

  /** About what a batch takes on disk, beyond its records. */
  int BATCH_OVERHEAD_BYTES = 64;

  /** The position of a segment's first record. */
  static long startOf(int segment) {
    return (long) segment << Integer.SIZE;
  }

  /** The number of the segment in which the record at a position begins. */
  static int segmentOf(long position) {
    return (int) (position >>> Integer.SIZE);
  }

  /**
   * Adds a record to the open batch. The journal keeps both arrays, so neither may change.
   *
   * @param head the part that describes the record
   * @param body the part that {@link #read} gives back; may be empty
   * @return the record's position
   */
  long append(byte[] head, byte[] body);

  /** As {@link #append(byte[], byte[])}, with a range of an array as the body. */
  default long append(byte[] head, byte[] body, int from, int length) {
    return append(head, Arrays.copyOfRange(body, from, from + length));
  }

  /** Closes the open batch, if it has records, and has it synced as soon as possible. */
  void submit();

  /** Every record at or before this position is in a complete batch on disk. */
  long durable();

  /** About how long the sync of a small batch takes, or zero if that is not known. */
  default long typicalSyncNs() {
    return 0;
  }

  /** How many syncs are worth having in flight at once. */
  default int syncDepth() {
    return 1;
  }

  /** Whether a batch that is submitted now would not wait for the syncs that are in flight. */
  default boolean canBeginSync() {
    return false;
  }

  /** How often and how long it has waited for the disk. Any thread may ask. */
  SyncStats syncs();

  /** Whether durable means committed by a majority of replicas, of which this one leads. */
  default boolean isReplicated() {
    return false;
  }

  /** Reads the body of a durable record. It waits for the disk, so the writer must not call it. */
  byte[] read(long position) throws IOException;

  /** The oldest segment that has not been discarded. */
  int oldestSegment();

  /** The segment that takes the next record. */
  int currentSegment();

  /** The bytes of records in the kept segments from {@code first} up to, but not, {@code end}. */
  long bytesIn(int first, int end);

  /**
   * Deletes the segments before this one, oldest first, once everything appended so far is durable.
   * The caller has no read under way in them, and starts none.
   */
  void discardBefore(int segment);

  /** Whether discarded segments have yet to give back their space. */
  default boolean isDiscarding() {
    return false;
  }

  /** Reserves this much disk for records that are sure to come. It replaces the previous amount. */
  default void setAside(long bytes) {}

  /** About how much heap the journal needs to find its records. */
  default long indexBytes() {
    return 0;
  }

  /** What is left of the disk, once all that has been appended is on it. */
  DiskSpace space();

  /**
   * Whether the disk has room for this many bytes of new messages, beyond what is kept so that a
   * full store can still be drained and reclaimed.
   */
  default boolean hasRoomFor(long bytes) {
    return bytes <= space().forMessages();
  }

  /** Syncs the submitted batches, drops the open one and unlocks the folder. */
  @Override
  void close() throws IOException;

  /** Takes the records that recovery finds. */
  interface RecordHandler {
    /** The body is valid only during this call. */
    void record(long position, byte[] head, ByteBuffer body);
  }

  /**
   * Called by whichever thread did the work, which may be the writer inside {@link Journal#submit}.
   */
  interface JournalListener {
    /** {@link Journal#durable} has moved on, or discarded segments have been deleted. */
    void advanced();

    /** A write or a sync failed. Nothing more will become durable. */
    void failed(Throwable cause);
  }
}
