package io.postern.store;

/** How Chronicle frames a document: an aligned word with its length comes before it. */
final class Framing {
  static final int WORD = Integer.BYTES;

  /** Set in the word of Chronicle's own documents, its header and its index. */
  private static final int METADATA_BIT = 1 << 30;

  private Framing() {}

  static long align(long at) {
    return (at + WORD - 1) & -WORD;
  }

  static boolean isMetadata(int word) {
    return (word & -METADATA_BIT) == METADATA_BIT;
  }

  /** The offset of the word that follows one of Chronicle's metadata documents. */
  static long afterMetadata(long at, int word) {
    return align(at + WORD + (word - METADATA_BIT));
  }
}
