package io.postern.tck;

import com.sun.ts.lib.porting.TSJMSObjectsInterface;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnectionFactory;
import javax.naming.NamingException;

/** The TCK's porting class. It finds administered objects in the JNDI context of the test. */
@SuppressWarnings("BanJNDI") // The context is a map in memory.
public final class TckObjects implements TSJMSObjectsInterface {
  /** The TCK makes this by reflection. */
  public TckObjects() {}

  @Override
  public Queue getQueue(String name) throws NamingException {
    return (Queue) TckFixture.context().lookup(name);
  }

  @Override
  public Topic getTopic(String name) throws NamingException {
    return (Topic) TckFixture.context().lookup(name);
  }

  @Override
  public ConnectionFactory getConnectionFactory(String name) throws NamingException {
    return (ConnectionFactory) TckFixture.context().lookup(name);
  }

  @Override
  public QueueConnectionFactory getQueueConnectionFactory(String name) throws NamingException {
    return (QueueConnectionFactory) getConnectionFactory(name);
  }

  @Override
  public TopicConnectionFactory getTopicConnectionFactory(String name) throws NamingException {
    return (TopicConnectionFactory) getConnectionFactory(name);
  }
}
