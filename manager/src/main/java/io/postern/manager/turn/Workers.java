package io.postern.manager.turn;

import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/**
 * Threads for slow work, and the keys that it may need. Each callback runs later, on the thread
 * that asked.
 */
public interface Workers {
  /** How many calls out may wait at once. */
  int CALLING_THREADS = 8;

  /** Runs CPU-heavy work, such as hashing a password, on a thread that does no disk reads. */
  <T> void compute(Callable<T> work, Consumer<T> then);

  /** Runs work that waits for another server, on threads that nothing else needs. */
  default <T> void callOut(Callable<T> work, Consumer<T> then) {
    compute(work, then);
  }

  /** The keys that the queue manager was started with. */
  default Tls tls() {
    return new Tls(KeyStores.NONE);
  }
}
