package io.postern.server.testing;

import io.postern.manager.internal.ReservedPorts;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Loopback ports that stay free while the server that uses them is down. */
public final class Ports {
  private static final ReservedPorts RESERVED = new ReservedPorts();

  private Ports() {}

  /** A port that nothing listens on, and that no other caller gets while this JVM lives. */
  public static int reserve() {
    try {
      return RESERVED.next();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
