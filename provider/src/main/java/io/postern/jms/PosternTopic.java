package io.postern.jms;

import io.postern.jms.destination.DestinationName;
import jakarta.jms.Topic;

/** A topic: {@code prices/eu} or {@code topic://prices/eu?priority=7}. It is also a JavaBean. */
public class PosternTopic extends PosternDestination implements Topic {
  private static final long serialVersionUID = 1;

  /** A topic whose name is yet to be set. */
  public PosternTopic() {}

  /**
   * The topic of a topic string or URI.
   *
   * @throws jakarta.jms.InvalidDestinationRuntimeException if it is malformed
   */
  public PosternTopic(String name) {
    this(DestinationName.ofTopic(name));
  }

  /**
   * For the provider, which would otherwise parse a name for each message that it receives.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // Javadoc allows it here.
  public PosternTopic(DestinationName name) {
    super(name);
  }

  @Override
  final DestinationName parse(String text) {
    return DestinationName.ofTopic(text);
  }

  @Override
  public final String getTopicName() {
    return parsed().address().name();
  }
}
