package io.postern.store;

/**
 * How the journal cuts up its records. None of it is part of the format.
 *
 * @param firstSegmentBytes the first segment after a start; each later one may double
 * @param entryBytes the most record bytes in one entry
 * @param blockBytes the unit in which files are mapped and grow; at least eight entries
 */
record JournalSizes(
    int firstSegmentBytes, int largestSegmentBytes, int entryBytes, int blockBytes) {
  static final JournalSizes STANDARD =
      new JournalSizes(1 << 20, 64 << 20, EntryFormat.MAX_PAYLOAD_BYTES, 1 << 20);

  /** Reclaiming needs room to copy a whole segment, so none may take more of the disk than this. */
  private static final int DISK_SHARE = 64;

  /**
   * A replicated batch is cut into parts of this size, so that none holds up heartbeats for long.
   */
  int partBytes() {
    return firstSegmentBytes / 2;
  }

  /** The size to which segments grow, where the journal can have so many bytes in all. */
  long segmentBytesOn(long diskBytes) {
    return Math.max(firstSegmentBytes, Math.min(largestSegmentBytes, diskBytes / DISK_SHARE));
  }
}
