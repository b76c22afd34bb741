package io.postern.ra;

import jakarta.jms.JMSContext;
import jakarta.jms.QueueConnection;
import jakarta.jms.TopicConnection;
import java.lang.reflect.Proxy;

/**
 * An application's use of a pooled connection, from getting it until closing it, with all that it
 * opened meanwhile. One thread uses it at a time, but any may end it.
 */
final class Loan {
  private final Handle root;
  private volatile PooledConnection lender;

  Loan(PooledConnection lender) {
    this.lender = lender;
    root =
        new Handle(
            this,
            null,
            () -> this.lender.physical.connection(),
            QueueConnection.class,
            TopicConnection.class);
  }

  /** The loan behind a connection that the pool gave out. */
  static Loan of(Object connection) {
    return ((Handle) Proxy.getInvocationHandler(connection)).loan;
  }

  PooledConnection lender() {
    return lender;
  }

  /** The object by which the server knows it. */
  Object connection() {
    return root.proxy;
  }

  /** A context in the connection's place, whose closing ends the loan. */
  JMSContext context() {
    return (JMSContext) root.adopt(() -> lender.newContext(), JMSContext.class);
  }

  void end() {
    if (root.close()) {
      lender.returned(this);
    }
  }

  /** Ends it on the server's word. */
  void revoke() {
    root.close();
  }

  /** Consumers and producers belong to the former lender's session, so they are closed. */
  void moveTo(PooledConnection next) {
    if (next != lender) {
      root.closeSessionObjects();
      lender.loans.remove(this);
      lender = next;
      next.loans.add(this);
    }
  }
}
