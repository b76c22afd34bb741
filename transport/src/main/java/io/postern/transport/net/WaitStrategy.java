package io.postern.transport.net;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** How threads wait for a transport's frames. Any thread may call it. */
public interface WaitStrategy {
  long FOREVER = Long.MAX_VALUE;

  /** Threads only sleep, and the transport's own thread wakes them. */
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
   * Waits for {@link #unpark}, an interrupt or the time, and may return early. Meanwhile the
   * calling thread may read the transport and call its listener.
   *
   * @param isOver whether the wait has ended already. Waiting for a lock may have consumed the
   *     permit of an earlier {@link #unpark}, so this is asked last, and may take only monitors.
   */
  void park(long nanos, BooleanSupplier isOver);

  /** Ends a thread's {@link #park}, once its wait is over. */
  void unpark(Thread thread);
}
