package io.postern.store;

/**
 * How the journal cuts up its records. None of it is part of the format.
 *
 * @param firstSegmentBytes the first segment after a start; each later one may double
 * @param entryBytes the most record bytes in one entry
 * @param blockBytes the unit in which files are mapped and grow; at least eight entries
 */
record Sizes(int firstSegmentBytes, int largestSegmentBytes, int entryBytes, int blockBytes) {
  static final Sizes STANDARD = new Sizes(1 << 20, 64 << 20, Entry.MAX_PAYLOAD_BYTES, 1 << 20);
}
