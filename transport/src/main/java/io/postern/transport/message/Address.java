package io.postern.transport.message;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import java.util.List;

/**
 * Where a message goes.
 *
 * @param name a queue name or a topic string
 * @param manager the queue manager that has it; empty for the one that is asked
 */
public record Address(AddressKind kind, String name, String manager) {
  public static final String TEMPORARY_PREFIX = "SYSTEM.TEMP.";

  public static final String QUEUE_SCHEME = "queue://";
  public static final String TOPIC_SCHEME = "topic://";
  private static final List<AddressKind> KINDS = List.of(AddressKind.values());

  /** The order is part of the message format. */
  public enum AddressKind {
    QUEUE,
    TOPIC,
    TEMPORARY_QUEUE,
    TEMPORARY_TOPIC
  }

  public static Address queue(String name) {
    return new Address(AddressKind.QUEUE, name, "");
  }

  public static Address topic(String name) {
    return new Address(AddressKind.TOPIC, name, "");
  }

  /**
   * Whether a name is of the form kept for temporary destinations, which first use never creates.
   */
  public static boolean isTemporaryName(String name) {
    return name.startsWith(TEMPORARY_PREFIX);
  }

  public boolean isTopic() {
    return kind == AddressKind.TOPIC || kind == AddressKind.TEMPORARY_TOPIC;
  }

  public boolean isTemporary() {
    return kind == AddressKind.TEMPORARY_QUEUE || kind == AddressKind.TEMPORARY_TOPIC;
  }

  /** The same name at another queue manager. */
  public Address at(String otherManager) {
    return new Address(kind, name, otherManager);
  }

  /**
   * Reads the form that {@link #toString} gives. Any other text is the name of a queue, which need
   * not be valid.
   */
  public static Address parse(String text) {
    if (text.startsWith(TOPIC_SCHEME)) {
      String name = text.substring(TOPIC_SCHEME.length());
      return new Address(
          isTemporaryName(name) ? AddressKind.TEMPORARY_TOPIC : AddressKind.TOPIC, name, "");
    }
    int slash = text.startsWith(QUEUE_SCHEME) ? text.indexOf('/', QUEUE_SCHEME.length()) : -1;
    String name = text.substring(slash + 1);
    return new Address(
        isTemporaryName(name) ? AddressKind.TEMPORARY_QUEUE : AddressKind.QUEUE,
        name,
        slash < 0 ? "" : text.substring(QUEUE_SCHEME.length(), slash));
  }

  public static void write(ByteBuf out, Address address) {
    Fields.writeChoice(out, address.kind);
    Fields.writeText(out, address.name);
    Fields.writeText(out, address.manager);
  }

  public static Address read(ByteBuf in) {
    return new Address(Fields.readChoice(in, KINDS), Fields.readText(in), Fields.readText(in));
  }

  static void skip(ByteBuf in) {
    Fields.readChoice(in, KINDS);
    Fields.skip(in);
    Fields.skip(in);
  }

  @Override
  public String toString() {
    return isTopic() ? TOPIC_SCHEME + name : QUEUE_SCHEME + manager + "/" + name;
  }
}
