package io.postern.jms.xa;

import io.postern.jms.context.JmsContext;
import io.postern.jms.session.JmsSession;
import io.postern.jms.session.MessagingDomain;
import io.postern.jms.session.Unchecked;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAJMSContext;
import javax.transaction.xa.XAResource;

/** A context on an XA session. */
public final class XaContext extends JmsContext implements XAJMSContext {
  private final XaConnection connection;

  public XaContext(XaConnection connection) {
    super(connection, SESSION_TRANSACTED);
    this.connection = connection;
  }

  @Override
  protected JmsSession openSession() throws JMSException {
    return connection.newXaSession(MessagingDomain.BOTH);
  }

  @Override
  public JMSContext getContext() {
    return this;
  }

  @Override
  public XAResource getXAResource() {
    return ((XaSession) Unchecked.get(this::session)).getXAResource();
  }
}
