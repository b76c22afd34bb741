package io.postern.jms.client;

import io.postern.transport.link.Sockets;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The one I/O and timer thread of all the connections in a JVM. It stops soon after the last of
 * them closes. Any thread may call it; the class's monitor guards the count.
 */
final class SharedLoop {
  private static final int LINGER_MS = 500;

  private static @Nullable Sockets sockets;
  private static int users;
  private static long releases;

  private SharedLoop() {}

  static synchronized Sockets acquire() {
    if (sockets == null) {
      sockets = Sockets.portable("postern-client");
    }
    users++;
    return sockets;
  }

  static synchronized void release(Sockets acquired) {
    long release = ++releases;
    if (--users == 0) {
      acquired.loop().schedule(() -> stopIfUnused(release), LINGER_MS, TimeUnit.MILLISECONDS);
    }
  }

  private static synchronized void stopIfUnused(long release) {
    if (users == 0 && release == releases && sockets != null) {
      sockets.close();
      sockets = null;
    }
  }
}
