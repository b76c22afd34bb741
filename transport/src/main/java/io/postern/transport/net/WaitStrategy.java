package io.postern.transport.net;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** How threads wait for what a link brings. Any thread may call it. */
public interface WaitStrategy {
  long FOREVER = Long.MAX_VALUE;

  /** Threads only sleep, and the link's own thread wakes them. */
  WaitStrategy PLAIN =
      new WaitStrategy() {
        @Override
        public void park(long nanos, BooleanSupplier isOver) {
          if (isOver.getAsBoolean()) {
            return;
          }
          if (nanos == FOREVER) {
            LockSupport.park(this);
          } else {
            LockSupport.parkNanos(this, nanos);
          }
        }

        @Override
        public void unpark(Thread thread) {
          LockSupport.unpark(thread);
        }
      };

  /**
   * Waits for {@link #unpark}, an interrupt or the time, and may return early. The caller may be
   * put to reading the link meanwhile, and so to calling its listener.
   *
   * @param isOver whether the wait has ended already. Any lock that the thread has waited for may
   *     have used up an earlier {@link #unpark}, so this is asked last, and may take only monitors.
   */
  void park(long nanos, BooleanSupplier isOver);

  /** Ends a thread's {@link #park}, once its wait is over. */
  void unpark(Thread thread);
}
