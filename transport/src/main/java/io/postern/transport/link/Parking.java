package io.postern.transport.link;

import java.util.concurrent.locks.LockSupport;

/** How threads wait for what a link brings. Any thread may call it. */
public interface Parking {
  long FOREVER = Long.MAX_VALUE;

  /** Threads only sleep, and the link's own thread wakes them. */
  Parking PLAIN =
      new Parking() {
        @Override
        public void park(long nanos) {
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
   */
  void park(long nanos);

  /** Ends a thread's present {@link #park}, or else its next one. */
  void unpark(Thread thread);
}
