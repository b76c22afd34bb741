package io.postern.ra;

import jakarta.jms.JMSContext;
import jakarta.jms.QueueConnection;
import jakarta.jms.TopicConnection;
import java.lang.reflect.Proxy;

/**
 * An application's use of a pooled connection, from allocation to close, with the objects opened
 * meanwhile. One thread uses it at a time, but any may end it.
 */
final class ConnectionLease {
  private final ProxyHandle root;
  private volatile PooledConnection pooled;

  ConnectionLease(PooledConnection pooled) {
    this.pooled = pooled;
    root =
        new ProxyHandle(
            this,
            null,
            () -> this.pooled.physical.connection(),
            QueueConnection.class,
            TopicConnection.class);
  }

  /** The lease behind a connection handle. */
  static ConnectionLease of(Object connection) {
    return ((ProxyHandle) Proxy.getInvocationHandler(connection)).lease;
  }

  PooledConnection pooled() {
    return pooled;
  }

  /** The connection handle, by which the application server identifies the lease. */
  Object connection() {
    return root.proxy;
  }

  /** A context in place of the connection handle. Closing the context ends the lease. */
  JMSContext context() {
    return (JMSContext) root.newChild(() -> pooled.newContext(), JMSContext.class);
  }

  void end() {
    if (root.close()) {
      pooled.returned(this);
    }
  }

  /** Ends the lease at the application server's request, with no close event. */
  void revoke() {
    root.close();
  }

  /** Moves the lease. Consumers and producers belong to the old session, so they are closed. */
  void moveTo(PooledConnection next) {
    if (next != pooled) {
      root.closeSessionObjects();
      pooled.leases.remove(this);
      pooled = next;
      next.leases.add(this);
    }
  }
}
