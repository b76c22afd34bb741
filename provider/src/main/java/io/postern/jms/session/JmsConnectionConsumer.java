package io.postern.jms.session;

import io.postern.jms.client.ClientConsumer;
import io.postern.transport.frame.ManagerFrame.Deliver;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds an application server's session pool. A private session receives each message on its
 * listener thread, and a pooled session adopts the delivery.
 */
final class JmsConnectionConsumer implements ConnectionConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(JmsConnectionConsumer.class);

  private final JmsSession session;
  private final ServerSessionPool pool;

  /** Opens the consumer that feeds the pool. */
  interface Opener {
    JmsConsumer open(JmsSession session) throws JMSException;
  }

  private JmsConnectionConsumer(JmsSession session, ServerSessionPool pool) {
    this.session = session;
    this.pool = pool;
  }

  static JmsConnectionConsumer start(JmsSession session, Opener opener, ServerSessionPool pool)
      throws JMSException {
    JmsConnectionConsumer connectionConsumer = new JmsConnectionConsumer(session, pool);
    try {
      ClientConsumer consumer = opener.open(session).consumer;
      // Releasing a prefetch would tie the delivery to this session, and prevent its adoption.
      consumer.disablePrefetch();
      consumer.listen(connectionConsumer::dispatch);
      return connectionConsumer;
    } catch (JMSException e) {
      session.close();
      throw e;
    }
  }

  private boolean dispatch(Deliver delivery) {
    JmsSession holder = session;
    try {
      ServerSession worker = pool.getServerSession();
      if (!(worker.getSession() instanceof JmsSession target)
          || target.connection != session.connection) {
        throw new IllegalStateException("The pool's sessions must be of the consumer's connection");
      }
      if (target.clientSession.adopt(delivery)) {
        holder = target;
      } else {
        session.clientSession.rollback();
      }
      worker.start(); // Even with no message: running returns it to the pool.
    } catch (JMSException | RuntimeException e) {
      LOG.warn("A server session pool failed, so a message is backed out", e);
      holder.clientSession.rollback();
    }
    return true;
  }

  @Override
  public ServerSessionPool getServerSessionPool() throws JMSException {
    session.checkOpen();
    return pool;
  }

  @Override
  public void close() throws JMSException {
    session.close();
  }
}
