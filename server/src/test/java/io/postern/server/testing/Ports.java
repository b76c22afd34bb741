package io.postern.server.testing;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports that stay free while the server that uses them is down. */
public final class Ports {
  /** Systems give outgoing connections and port zero their numbers from 32768 upwards. */
  private static final int FIRST = 20_000;

  private static final int LAST = 32_000;

  /** Holding the UDP port of the same number tells other test JVMs that it is spoken for. */
  private static final List<DatagramSocket> CLAIMS = new CopyOnWriteArrayList<>();

  private Ports() {}

  /** A port that nothing listens on, and that no other caller gets while this JVM lives. */
  public static int reserve() {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    IOException taken = null;
    for (int attempt = 0; attempt < 100; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, LAST);
      try (ServerSocket free = new ServerSocket(port, 1, loopback)) {
        CLAIMS.add(new DatagramSocket(free.getLocalPort(), loopback));
        return port;
      } catch (IOException e) {
        taken = e;
      }
    }
    throw new IllegalStateException("No port is free on loopback", taken);
  }
}
