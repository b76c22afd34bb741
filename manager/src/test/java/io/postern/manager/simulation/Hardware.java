package io.postern.manager.simulation;

import io.postern.store.SimulatedDisk;
import java.util.Random;

/**
 * What a queue manager runs on. It stays the same through restarts.
 *
 * @param budgetBytes the memory budget that its heap allows
 * @param syncNs how long a sync takes, or zero to commit each group at once, on the journal's
 *     thread
 * @param mapsFiles false for a file system on which the journal must not write through a mapping
 * @param socketBytes how much a socket takes that its peer has not read
 */
record Hardware(long budgetBytes, long diskBytes, long syncNs, boolean mapsFiles, int socketBytes) {
  static final Hardware AMPLE = new Hardware(1 << 30, Long.MAX_VALUE, 0, true, Integer.MAX_VALUE);

  /** With a quick sync the core forces small groups itself. With a slow one it never does. */
  private static final long[] SYNC_NS = {50_000, 900_000, 150_000};

  /**
   * A heap with a few long messages' worth of room beside the first chunk of slots, and a disk with
   * a few more. Any six seeds in a row have every kind of disk between them.
   */
  static Hardware cramped(long seed) {
    Random random = new Random(seed);
    return new Hardware(
        435_000 + random.nextInt(70_000),
        760_000 + random.nextInt(120_000),
        SYNC_NS[Math.floorMod(seed, SYNC_NS.length)],
        seed % 2 == 0,
        1000 + random.nextInt(8000));
  }

  boolean isCramped() {
    return !equals(AMPLE);
  }

  void applyTo(SimulatedDisk disk) {
    disk.limitTo(diskBytes);
    disk.syncsTake(syncNs);
    if (!mapsFiles) {
      disk.forbidMapping();
    }
  }
}
