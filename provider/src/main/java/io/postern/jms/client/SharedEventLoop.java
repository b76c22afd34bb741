package io.postern.jms.client;

import io.postern.transport.net.Sockets;
import io.postern.transport.net.Undeployment;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The one I/O and timer thread of all the connections in a JVM. It stops soon after the last of
 * them closes, or at once where the application can be undeployed. Any thread may call it; the
 * class's lock guards the count.
 */
final class SharedEventLoop {
  private static final int LINGER_MS = 500;

  private static @Nullable Sockets sockets;
  private static int users;
  private static long releases;

  private SharedEventLoop() {}

  static synchronized Sockets acquire() {
    if (sockets == null) {
      sockets = Sockets.portable("postern-client");
    }
    users++;
    return sockets;
  }

  static void release(Sockets acquired) {
    long release;
    synchronized (SharedEventLoop.class) {
      release = ++releases;
      if (--users > 0) {
        return;
      }
      if (!Undeployment.isPossible()) {
        acquired
            .loop()
            .schedule(() -> stopIfUnused(acquired, release), LINGER_MS, TimeUnit.MILLISECONDS);
        return;
      }
    }
    stopIfUnused(acquired, release);
  }

  private static void stopIfUnused(Sockets acquired, long release) {
    synchronized (SharedEventLoop.class) {
      if (users > 0 || release != releases) {
        return;
      }
      sockets = null;
    }
    acquired.close();
  }
}
