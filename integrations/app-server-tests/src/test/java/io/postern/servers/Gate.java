package io.postern.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Stands between an application server and its queue manager, to shut it out at a chosen step. */
final class Gate implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private volatile Callable<Boolean> shutWhen = () -> true;
  private volatile boolean shut = true;

  /** It starts shut. */
  Gate(int managerPort) throws IOException {
    spawn(
        () -> {
          while (true) {
            Socket server = listener.accept();
            Socket manager = new Socket(listener.getInetAddress(), managerPort);
            spawn(() -> copy(server, manager, true));
            spawn(() -> copy(manager, server, false));
          }
        });
  }

  String url() {
    return "tcp://%s:%d"
        .formatted(listener.getInetAddress().getHostAddress(), listener.getLocalPort());
  }

  /** Opens until a condition holds, which is asked before anything is passed to the manager. */
  synchronized void openUntil(Callable<Boolean> condition) {
    shutWhen = condition;
    shut = false;
  }

  boolean isShut() {
    return shut;
  }

  private synchronized boolean admits() throws Exception {
    shut = shut || shutWhen.call();
    return !shut;
  }

  private Void copy(Socket from, Socket to, boolean guarded) throws Exception {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[8192];
      for (int n; (n = from.getInputStream().read(buffer)) > 0 && (!guarded || admits()); ) {
        to.getOutputStream().write(buffer, 0, n);
      }
      return null;
    }
  }

  /** Each task ends with an exception when its socket closes. */
  private static void spawn(Callable<Void> task) {
    Thread thread = new Thread(new FutureTask<>(task), "gate");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
