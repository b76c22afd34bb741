package io.postern.ra;

import jakarta.jms.JMSContext;
import jakarta.jms.QueueConnection;
import jakarta.jms.TopicConnection;
import java.lang.reflect.Proxy;

/**
 * An application's use of a pooled connection, from getting it until closing it, with all that it
 * opened meanwhile. One thread uses it at a time, but any may end it.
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

  /** The loan behind a connection that the pool gave out. */
  static ConnectionLease of(Object connection) {
    return ((ProxyHandle) Proxy.getInvocationHandler(connection)).lease;
  }

  PooledConnection pooled() {
    return pooled;
  }

  /** The object by which the server knows it. */
  Object connection() {
    return root.proxy;
  }

  /** A context in the connection's place, whose closing ends the loan. */
  JMSContext context() {
    return (JMSContext) root.newChild(() -> pooled.newContext(), JMSContext.class);
  }

  void end() {
    if (root.close()) {
      pooled.returned(this);
    }
  }

  /** Ends it on the server's word. */
  void revoke() {
    root.close();
  }

  /** Consumers and producers belong to the former lender's session, so they are closed. */
  void moveTo(PooledConnection next) {
    if (next != pooled) {
      root.closeSessionObjects();
      pooled.leases.remove(this);
      pooled = next;
      next.leases.add(this);
    }
  }
}
