package io.postern.store;

/**
 * Corruption that would stop a start.
 *
 * @param position the journal position of the corruption
 * @param lostBytes the bytes of records that it makes unreadable, or {@link #UNKNOWN}
 * @param description names the file and the fault
 */
public record Damage(long position, long lostBytes, String description) {
  public static final long UNKNOWN = -1;

  public boolean mayHideRecords() {
    return lostBytes != 0;
  }
}
