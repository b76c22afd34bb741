package io.postern.jms;

import io.postern.jms.destination.DestinationName;
import io.postern.transport.message.Address;
import jakarta.jms.Queue;

/**
 * A queue: {@code ORDERS}, {@code queue:///ORDERS} or {@code queue://QM2/ORDERS?priority=7}. It is
 * also a JavaBean.
 */
public class PosternQueue extends PosternDestination implements Queue {
  private static final long serialVersionUID = 1;

  /** A queue whose name is yet to be set. */
  public PosternQueue() {}

  /**
   * The queue of a name or URI.
   *
   * @throws jakarta.jms.InvalidDestinationRuntimeException if it is malformed
   */
  public PosternQueue(String name) {
    this(DestinationName.ofQueue(name));
  }

  /**
   * For the provider, which would otherwise parse a name for each message that it receives.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // Javadoc allows it here.
  public PosternQueue(DestinationName name) {
    super(name);
  }

  @Override
  final DestinationName parse(String text) {
    return DestinationName.ofQueue(text);
  }

  /** The bare name, or the URI if it names a queue manager. */
  @Override
  public final String getQueueName() {
    Address address = parsed().address();
    return address.manager().isEmpty() ? address.name() : address.toString();
  }
}
