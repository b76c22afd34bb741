package io.postern.server.ledger;

import io.postern.replication.peer.Peers;
import io.postern.server.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * A relay on loopback in front of each replica, whose address the replica advertises. Bytes that a
 * partition stops are held, and arrive when it heals, as TCP's retransmissions would.
 */
final class Network implements AutoCloseable {
  /** Stands for the clients and the partner queue manager, where a replica's number is expected. */
  static final int CLIENTS = -1;

  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private record Direction(int from, int to) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<ServerSocket> listeners = new ArrayList<>();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Set<Direction> blocked = new HashSet<>();

  Network(int replicas) throws IOException {
    for (int i = 0; i < replicas; i++) {
      listeners.add(new ServerSocket(Ports.reserve(), 50, LOOPBACK));
    }
  }

  String addressOf(int replica) {
    return "127.0.0.1:" + listeners.get(replica).getLocalPort();
  }

  void forward(int replica, int port) {
    threads.submit(
        () -> {
          while (true) {
            Socket caller = listeners.get(replica).accept();
            threads.submit(() -> new Link(replica).carry(caller, port));
          }
        });
  }

  synchronized void block(int from, int to) {
    blocked.add(new Direction(from, to));
  }

  void cut(int one, int other) {
    block(one, other);
    block(other, one);
  }

  synchronized void heal() {
    blocked.clear();
    notifyAll();
  }

  private synchronized void awaitOpen(Direction direction) throws InterruptedException {
    while (blocked.contains(direction)) {
      wait();
    }
  }

  /** One connection. A replica that dials is known by its greeting, which follows the handshake. */
  private final class Link {
    private final int replica;
    private final StringBuilder opening = new StringBuilder();
    private volatile Integer caller;

    Link(int replica) {
      this.replica = replica;
    }

    Void carry(Socket in, int port) throws Exception {
      sockets.add(in);
      try (in;
          Socket out = new Socket(LOOPBACK, port)) {
        sockets.add(out);
        Future<?> back = threads.submit(() -> pump(out, in, false));
        pump(in, out, true);
        back.get();
        sockets.remove(out);
      } finally {
        sockets.remove(in);
      }
      return null;
    }

    private Void pump(Socket from, Socket to, boolean toReplica)
        throws IOException, InterruptedException {
      byte[] bytes = new byte[64 << 10];
      try {
        to.setTcpNoDelay(true);
        for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
          if (toReplica && caller == null) {
            identify(bytes, count);
          }
          pass(toReplica);
          to.getOutputStream().write(bytes, 0, count);
        }
      } catch (IOException reset) {
        // It ends as a close does.
      }
      pass(toReplica);
      to.close();
      return null;
    }

    private void pass(boolean toReplica) throws InterruptedException {
      Integer known = caller;
      if (known != null) {
        awaitOpen(toReplica ? new Direction(known, replica) : new Direction(replica, known));
      }
    }

    private void identify(byte[] bytes, int count) {
      opening.append(new String(bytes, 0, count, StandardCharsets.ISO_8859_1));
      if ((byte) opening.charAt(0) != Peers.magic()[0]) {
        caller = CLIENTS;
      }
      for (int other = 0; other < listeners.size() && caller == null; other++) {
        // The field with tag 1 is the sender's own address.
        if (opening.indexOf("\1" + (char) addressOf(other).length() + addressOf(other)) >= 0) {
          caller = other;
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    for (ServerSocket listener : listeners) {
      listener.close();
    }
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
