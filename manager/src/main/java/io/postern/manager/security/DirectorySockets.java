package io.postern.manager.security;

import javax.net.SocketFactory;

/**
 * Gives JNDI the queue manager's keys. JNDI takes only the name of a class, which it loads through
 * the thread's class loader and asks for {@link #getDefault}. So that loader carries the keys.
 */
public final class DirectorySockets extends ClassLoader {
  private final SocketFactory sockets;

  DirectorySockets(SocketFactory sockets) {
    super(DirectorySockets.class.getClassLoader());
    this.sockets = sockets;
  }

  /** JNDI calls it by reflection, on the thread that opens a connection. */
  public static SocketFactory getDefault() {
    return ((DirectorySockets) Thread.currentThread().getContextClassLoader()).sockets;
  }
}
