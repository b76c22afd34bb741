package io.postern.jms.client;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.postern.transport.link.Parking;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class MonitorTest {
  @Test
  void aWakeUpCountsEvenIfALockHasUsedUpItsPermit() {
    Monitor monitor = new Monitor();
    Signal signal = new Signal(monitor);
    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          synchronized (monitor) {
            signal.enlist();
            signal.raise();
          }
          LockSupport.park();
          monitor.park(Parking.FOREVER);
        });
  }
}
