package io.postern.jms.xa;

import io.postern.jms.client.Branches;
import io.postern.jms.client.Client;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.Settlement;
import io.postern.jms.session.Domain;
import io.postern.jms.session.JmsConnection;
import jakarta.jms.JMSException;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XASession;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicSession;
import org.jspecify.annotations.Nullable;

/** A connection that also makes XA sessions. Any thread may call it. */
public final class XaConnection extends JmsConnection
    implements XAQueueConnection, XATopicConnection {
  private @Nullable Branches spare;

  public XaConnection(Client client, Domain domain) {
    super(client, domain);
  }

  /** Takes the steps that no application's session can, as that one is closed or otherwise busy. */
  synchronized Branches spare() throws JMSException {
    if (spare == null) {
      spare = new Branches(openSession(Settlement.EACH));
    }
    return spare;
  }

  XaSession newXaSession(Domain domain) throws JMSException {
    ClientSession protocol = openSession(Settlement.EACH);
    return register(new XaSession(this, client(), protocol, domain));
  }

  /**
   * Readies a session for another user of its pool, who is not refused for the last one's timeout.
   */
  public static void recycle(XASession session) {
    ((XaSession) session).recycle();
  }

  @Override
  public XASession createXASession() throws JMSException {
    return newXaSession(Domain.BOTH);
  }

  @Override
  public XAQueueSession createXAQueueSession() throws JMSException {
    return newXaSession(Domain.QUEUES);
  }

  @Override
  public XATopicSession createXATopicSession() throws JMSException {
    return newXaSession(Domain.TOPICS);
  }
}
