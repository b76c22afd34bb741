package io.postern.jms.client;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.postern.transport.net.WaitStrategy;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ConnectionLockTest {
  @Test
  void aWakeUpCountsEvenIfALockHasUsedUpItsPermit() {
    ConnectionLock lock = new ConnectionLock();
    Signal signal = new Signal(lock);
    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          synchronized (lock) {
            signal.addWaiter();
            signal.wakeAll();
          }
          LockSupport.park();
          lock.park(WaitStrategy.FOREVER);
        });
  }
}
