package io.postern.manager.internal;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Loopback ports that stay free while the servers that use them are down. Any thread may call it.
 */
public final class ReservedPorts implements AutoCloseable {
  /** Systems give outgoing connections and port zero their numbers from 32768 upwards. */
  private static final int FIRST = 20_000;

  private static final int COUNT = 12_000;

  /** Holding the UDP port of the same number keeps a port from other instances, in any process. */
  private final List<DatagramSocket> claims = new ArrayList<>();

  /** A port that nothing listens on, and that no other instance gives out until this one closes. */
  public synchronized int next() throws IOException {
    int start = ThreadLocalRandom.current().nextInt(COUNT);
    for (int tried = 0; tried < COUNT; tried++) {
      int port = FIRST + (start + tried) % COUNT;
      if (claim(port)) {
        return port;
      }
    }
    throw new IOException("No loopback port from " + FIRST + " on is free");
  }

  /** The claim comes first, since even a probe could keep the port from its owner's restart. */
  private boolean claim(int port) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try {
      claims.add(new DatagramSocket(port, loopback));
      new ServerSocket(port, 1, loopback).close();
      return true;
    } catch (BindException inUse) {
      return false;
    }
  }

  @Override
  public synchronized void close() {
    claims.forEach(DatagramSocket::close);
    claims.clear();
  }
}
