package io.postern.store;

/**
 * A fault that a start would refuse.
 *
 * @param position where among the records it lies
 * @param lostBytes the bytes of records that it hides, or {@link #UNKNOWN}
 * @param description names the file and the fault
 */
public record Damage(long position, long lostBytes, String description) {
  public static final long UNKNOWN = -1;

  public boolean mayHideRecords() {
    return lostBytes != 0;
  }
}
