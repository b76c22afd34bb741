package io.postern.store;

import java.io.IOException;

/**
 * A sync whose entries are written. Its thread can wait for the disk while another writes more.
 *
 * @param force waits for the disk
 * @param whenDurable runs once this sync and all earlier ones have succeeded
 */
record PreparedSync(FileOperation force, Runnable whenDurable) {
  /** Runs both halves, while no other sync is in flight. */
  void runAlone() throws IOException {
    force.run();
    whenDurable.run();
  }

  PreparedSync andWhenDurable(Runnable next) {
    return new PreparedSync(
        force,
        () -> {
          whenDurable.run();
          next.run();
        });
  }
}
