package io.postern.ra;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.session.JmsConnection;
import io.postern.jms.session.MessagingDomain;
import io.postern.jms.xa.XaConnection;
import jakarta.jms.JMSException;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.CommException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to the queue manager with one XA session. */
record PhysicalConnection(ClientConnection client, XaConnection connection, XASession session) {
  private static final Logger LOG = LoggerFactory.getLogger(PhysicalConnection.class);

  static PhysicalConnection open(ConnectionTarget target) throws ResourceException {
    try {
      ClientConnection client = JmsConnection.connect(target.settings());
      XaConnection connection = new XaConnection(client, MessagingDomain.BOTH);
      try {
        return new PhysicalConnection(client, connection, connection.createXASession());
      } catch (JMSException e) {
        connection.close();
        throw e;
      }
    } catch (JMSException e) {
      throw new CommException(e.getMessage(), e);
    }
  }

  void close() {
    try {
      connection.close();
    } catch (JMSException e) {
      LOG.warn("Cannot close the {}", connection, e);
    }
  }
}
