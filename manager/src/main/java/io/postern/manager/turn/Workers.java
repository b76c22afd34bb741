package io.postern.manager.turn;

import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** Threads for slow work. Each callback runs later, on the thread that asked. */
public interface Workers {
  /** Runs CPU-heavy work, such as hashing a password, on a thread that does no disk reads. */
  <T> void compute(Callable<T> work, Consumer<T> then);
}
