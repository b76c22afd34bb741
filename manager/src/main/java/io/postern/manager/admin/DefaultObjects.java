package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.ChannelType;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.DirectoryRules;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.topic.DefinedSubscription;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects that others take their defaults from. They can be displayed, altered and copied
 * without having been defined, and are stored only once they are changed.
 */
final class DefaultObjects {
  private static final List<Definition> FOR_DEFINE =
      List.of(
          Definition.of(ObjectType.QLOCAL, Catalog.DEFAULT_LOCAL_QUEUE),
          Definition.of(ObjectType.QREMOTE, "SYSTEM.DEFAULT.REMOTE.QUEUE"),
          Definition.of(ObjectType.QALIAS, "SYSTEM.DEFAULT.ALIAS.QUEUE"),
          Definition.of(ObjectType.QMODEL, "SYSTEM.DEFAULT.MODEL.QUEUE"),
          Definition.of(ObjectType.TOPIC, "SYSTEM.DEFAULT.TOPIC"),
          Definition.of(ObjectType.SUB, DefinedSubscription.TEMPLATE),
          Definition.of(ObjectType.PROCESS, "SYSTEM.DEFAULT.PROCESS"),
          Definition.of(ObjectType.AUTHINFO, Attribute.CONNAUTH.defaultValue()),
          DirectoryRules.defaultObject(),
          channel("SYSTEM.DEF.SENDER", ChannelType.SDR),
          channel("SYSTEM.DEF.RECEIVER", ChannelType.RCVR),
          channel("SYSTEM.DEF.SVRCONN", ChannelType.SVRCONN));

  /** What subscriptions start from, and what scripts alter because IBM MQ comes with it. */
  private static final List<Definition> OTHERS =
      List.of(
          Definition.of(ObjectType.QMODEL, Definition.DURABLE_MODEL),
          Definition.of(ObjectType.QMODEL, Definition.NON_DURABLE_MODEL),
          Definition.of(ObjectType.TOPIC, Definition.BASE_TOPIC),
          Definition.of(ObjectType.QMODEL, "SYSTEM.JMS.TEMPQ.MODEL"),
          Definition.of(ObjectType.QLOCAL, "SYSTEM.CHANNEL.INITQ"),
          Definition.of(ObjectType.QLOCAL, "SYSTEM.CICS.INITIATION.QUEUE"),
          channel("SYSTEM.AUTO.RECEIVER", ChannelType.RCVR),
          channel("SYSTEM.AUTO.SVRCONN", ChannelType.SVRCONN));

  private DefaultObjects() {}

  private static Definition channel(String name, ChannelType type) {
    return Definition.of(ObjectType.CHANNEL, name).with(Attribute.CHLTYPE, type);
  }

  /** The object of exactly this type and name, be it stored or an unchanged default object. */
  static @Nullable Definition find(Catalog catalog, ObjectType type, String name) {
    Definition stored = catalog.find(type, name);
    if (stored != null) {
      return stored.type() == type ? stored : null;
    }
    return Stream.concat(FOR_DEFINE.stream(), OTHERS.stream())
        .filter(template -> template.type() == type && template.name().equals(name))
        .findAny()
        .orElse(null);
  }

  /** What a DEFINE without LIKE starts from. See {@link Definition#subtype}. */
  static Map<Attribute<?>, Definition.Value> defaults(
      Catalog catalog, ObjectType type, String subtype) {
    Predicate<Definition> fits = one -> one.type() == type && one.subtype().equals(subtype);
    return FOR_DEFINE.stream()
        .filter(fits)
        .map(template -> catalog.find(type, template.name()))
        .filter(Objects::nonNull)
        .filter(fits)
        .findAny()
        .map(template -> template.withoutSecrets().values())
        .orElse(Map.of());
  }

  /** The refusal for a name that {@link #find} did not find. */
  static Refusal missing(Catalog catalog, ObjectType type, String name) {
    Definition other = catalog.find(type, name);
    if (other != null) {
      return Reason.UNKNOWN_OBJECT_NAME.because(
          "%s is a %s, not a %s".formatted(name, other.type(), type));
    }
    return missing(type + "(" + name + ")");
  }

  static Refusal missing(String label) {
    return Reason.UNKNOWN_OBJECT_NAME.because(
        label + " does not exist. A name keeps its lower case only in single quotes");
  }
}
