package io.postern.jms.xa;

import io.postern.jms.client.ClientBranches;
import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.session.JmsConnection;
import io.postern.jms.session.MessagingDomain;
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
  private @Nullable ClientBranches fallbackBranches;

  public XaConnection(ClientConnection client, MessagingDomain domain) {
    super(client, domain);
  }

  /** A session for XA steps when the application's own is closed, or is in another branch. */
  synchronized ClientBranches fallbackBranches() {
    if (fallbackBranches == null) {
      fallbackBranches = client().openSession(AckMode.AUTO).branches();
    }
    return fallbackBranches;
  }

  XaSession newXaSession(MessagingDomain domain) throws JMSException {
    return register(new XaSession(this, openSession(AckMode.AUTO), domain));
  }

  /** Resets a pooled session, so that its next user is not refused for the last user's timeout. */
  public static void recycle(XASession session) {
    ((XaSession) session).recycle();
  }

  @Override
  public XASession createXASession() throws JMSException {
    return newXaSession(MessagingDomain.BOTH);
  }

  @Override
  public XAQueueSession createXAQueueSession() throws JMSException {
    return newXaSession(MessagingDomain.QUEUES);
  }

  @Override
  public XATopicSession createXATopicSession() throws JMSException {
    return newXaSession(MessagingDomain.TOPICS);
  }
}
