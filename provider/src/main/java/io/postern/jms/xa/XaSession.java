package io.postern.jms.xa;

import io.postern.jms.client.ClientSession;
import io.postern.jms.session.JmsSession;
import io.postern.jms.session.MessagingDomain;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicSession;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicSession;
import javax.transaction.xa.XAResource;

/** A session whose work belongs to an XA branch while in one, and otherwise settles by itself. */
final class XaSession extends JmsSession implements XAQueueSession, XATopicSession {
  private final ClientSession clientSession;
  private final JmsXaResource resource;

  XaSession(XaConnection connection, ClientSession clientSession, MessagingDomain domain) {

    super(connection, clientSession, SESSION_TRANSACTED, domain);
    this.clientSession = clientSession;
    resource = new JmsXaResource(connection, clientSession, () -> awaitCompletions("end a branch"));
  }

  void recycle() {
    resource.recycle();
  }

  @Override
  public XAResource getXAResource() {
    return resource;
  }

  @Override
  public Session getSession() throws JMSException {
    checkOpen();
    return this;
  }

  @Override
  public QueueSession getQueueSession() throws JMSException {
    checkOpen();
    return this;
  }

  @Override
  public TopicSession getTopicSession() throws JMSException {
    checkOpen();
    return this;
  }

  @Override
  public void commit() throws JMSException {
    throw managed("commit");
  }

  @Override
  public void rollback() throws JMSException {
    throw managed("roll back");
  }

  private JMSException managed(String action) throws JMSException {
    checkOpen();
    return new TransactionInProgressException(
        "An XA session cannot " + action + " by itself. Ask the transaction manager");
  }

  @Override
  public void recover() throws JMSException {
    checkOpen();
    if (clientSession.isTransacted()) {
      throw new IllegalStateException("A session in an XA branch cannot recover. Roll it back");
    }
    clientSession.rollback();
  }

  @Override
  protected void closeClientSession() {
    clientSession.closeConsumers();
    resource.sessionClosed();
  }
}
