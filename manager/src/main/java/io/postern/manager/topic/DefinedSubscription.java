package io.postern.manager.topic;

import static io.postern.manager.definition.Attribute.DEST;
import static io.postern.manager.definition.Attribute.DESTQMGR;
import static io.postern.manager.definition.Attribute.SELECTOR;
import static io.postern.manager.definition.Attribute.TOPICOBJ;
import static io.postern.manager.definition.Attribute.TOPICSTR;

import io.postern.manager.catalog.Definitions;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.definition.TopicPattern;
import io.postern.manager.queue.MessageFilter;
import io.postern.transport.Reason;
import io.postern.transport.message.Address;

/**
 * What a SUB object means: publications on a topic are copied to a queue.
 *
 * @param topic its whole topic string, which may have wildcards
 */
public record DefinedSubscription(Definition definition, String topic, MessageFilter filter) {
  /** The object that others take their defaults from. It subscribes to nothing. */
  public static final String TEMPLATE = "SYSTEM.DEFAULT.SUB";

  /** Whether an object is a SUB that takes publications. */
  public static boolean subscribes(Definition object) {
    return object.type() == ObjectType.SUB
        && !object.name().equals(TEMPLATE)
        && !object.isBlank(DEST);
  }

  /** Reads a SUB, or refuses it if it has no valid topic. */
  public static DefinedSubscription of(Definition sub, Definitions objects) {
    String name = sub.get(TOPICOBJ);
    Definition object = objects.find(ObjectType.TOPIC, name);
    if (object == null && !name.isEmpty() && !name.equals(Definition.BASE_TOPIC)) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(
          "%s has TOPICOBJ(%s), which is not defined. Define that topic first"
              .formatted(sub.label(), name));
    }
    String first = object == null ? "" : object.get(TOPICSTR);
    String rest = sub.get(TOPICSTR);
    String topic = first.isEmpty() || rest.isEmpty() ? first + rest : first + "/" + rest;
    TopicPattern.parse(topic);
    return new DefinedSubscription(sub, topic, MessageFilter.parse(sub.get(SELECTOR)));
  }

  public Address destination() {
    return Address.queue(definition.get(DEST)).at(definition.get(DESTQMGR));
  }

  /** Its heap, beside that of its definition. */
  long heapBytes() {
    return Subscriptions.heapBytesOf("", topic, definition.get(SELECTOR));
  }
}
