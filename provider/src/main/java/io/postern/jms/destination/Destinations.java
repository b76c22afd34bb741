package io.postern.jms.destination;

import io.postern.jms.PosternDestination;
import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import io.postern.jms.client.ClientConnection;
import io.postern.jms.error.Errors;
import io.postern.transport.message.Address;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/** Converts between the application's destinations and the protocol's addresses. */
public final class Destinations {
  private Destinations() {}

  /** Parses a destination. Another provider's is taken as the Postern destination of that name. */
  public static DestinationName nameOf(@Nullable Destination destination) throws JMSException {
    try {
      if (destination instanceof PosternDestination own) {
        return own.parsed();
      } else if (destination instanceof Queue queue) {
        return DestinationName.ofQueue(queue.getQueueName());
      } else if (destination instanceof Topic topic) {
        return DestinationName.ofTopic(topic.getTopicName());
      }
    } catch (InvalidDestinationRuntimeException e) {
      throw checked(e);
    }
    throw new InvalidDestinationException(
        "The destination is " + destination + ". Give a queue or a topic");
  }

  public static Queue queue(String name) throws JMSException {
    try {
      return new PosternQueue(name);
    } catch (InvalidDestinationRuntimeException e) {
      throw checked(e);
    }
  }

  public static Topic topic(String name) throws JMSException {
    try {
      return new PosternTopic(name);
    } catch (InvalidDestinationRuntimeException e) {
      throw checked(e);
    }
  }

  private static JMSException checked(InvalidDestinationRuntimeException e) {
    return new InvalidDestinationException(e.getMessage(), e.getErrorCode());
  }

  /** The destination for an address. The name of the connection's own queue manager is left out. */
  public static Destination at(Address address, ClientConnection client) {
    boolean local = address.manager().equals(client.welcome().manager());
    DestinationName name = DestinationName.of(local ? address.at("") : address);
    return switch (address.kind()) {
      case QUEUE -> new PosternQueue(name);
      case TOPIC -> new PosternTopic(name);
      case TEMPORARY_QUEUE -> new ConnectionQueue(name, client);
      case TEMPORARY_TOPIC -> new ConnectionTopic(name, client);
    };
  }

  private static void deleteThrough(
      @Nullable ClientConnection client, PosternDestination destination) throws JMSException {
    if (client == null) {
      throw new IllegalStateException(
          "This copy of " + destination + " has no connection. Delete the original");
    }
    Address address = destination.parsed().address();
    Errors.run(() -> client.deleteTemporary(address));
  }

  private static final class ConnectionQueue extends PosternQueue implements TemporaryQueue {
    private static final long serialVersionUID = 1;

    private final transient @Nullable ClientConnection client;

    ConnectionQueue(DestinationName name, ClientConnection client) {
      super(name);
      this.client = client;
    }

    @Override
    public void delete() throws JMSException {
      deleteThrough(client, this);
    }
  }

  private static final class ConnectionTopic extends PosternTopic implements TemporaryTopic {
    private static final long serialVersionUID = 1;

    private final transient @Nullable ClientConnection client;

    ConnectionTopic(DestinationName name, ClientConnection client) {
      super(name);
      this.client = client;
    }

    @Override
    public void delete() throws JMSException {
      deleteThrough(client, this);
    }
  }
}
