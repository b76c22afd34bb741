package io.postern.amqp.message;

import io.postern.transport.Reason;
import io.postern.transport.message.Address;
import io.postern.transport.message.Address.AddressKind;

/** Destinations as AMQP names them, in a link's terminus and in a message. */
public final class Addresses {
  public static final String TOPIC_PREFIX = "topic://";

  /** A temporary topic has such a name, so that its address alone tells it from a queue. */
  public static final String TEMPORARY_TOPIC_PREFIX = Address.TEMPORARY_PREFIX + "TOPIC.";

  private static final String QUEUE_PREFIX = "queue://";
  private static final int MAX_QUOTED_LENGTH = 100;

  private Addresses() {}

  /**
   * Reads {@code ORDERS}, {@code queue://QM2/ORDERS} or {@code topic://prices/eu}.
   *
   * @param topic whether the client said that it is a topic, which decides for a bare name
   */
  public static Address parse(String address, boolean topic) {
    if (address.startsWith(TOPIC_PREFIX)) {
      return named(address, address.substring(TOPIC_PREFIX.length()), "", true);
    } else if (!address.startsWith(QUEUE_PREFIX)) {
      return named(address, address, "", topic || address.startsWith(TEMPORARY_TOPIC_PREFIX));
    }
    int slash = address.indexOf('/', QUEUE_PREFIX.length());
    if (slash < 0) {
      throw bad(address, "a slash must come before the queue's name");
    }
    String manager = address.substring(QUEUE_PREFIX.length(), slash);
    return named(address, address.substring(slash + 1), manager, false);
  }

  private static Address named(String address, String name, String manager, boolean topic) {
    if (name.isBlank()) {
      throw bad(address, "it has no name");
    }
    AddressKind lasting = topic ? AddressKind.TOPIC : AddressKind.QUEUE;
    AddressKind temporary = topic ? AddressKind.TEMPORARY_TOPIC : AddressKind.TEMPORARY_QUEUE;
    return new Address(Address.isTemporaryName(name) ? temporary : lasting, name, manager);
  }

  /** The shortest address that names a destination with no hint of its kind. */
  public static String format(Address address) {
    String name = address.name();
    boolean namedAsTopic = name.startsWith(TEMPORARY_TOPIC_PREFIX);
    boolean bare =
        address.isTopic()
            ? namedAsTopic
            : address.manager().isEmpty() && !namedAsTopic && !name.contains("://");
    return bare ? name : address.toString();
  }

  private static RuntimeException bad(String address, String cause) {
    return Reason.OBJECT_NAME_ERROR.because(
        "Bad address '%s': %s. Write ORDERS, queue://QM2/ORDERS or topic://prices/eu"
            .formatted(address.substring(0, Math.min(address.length(), MAX_QUOTED_LENGTH)), cause));
  }
}
