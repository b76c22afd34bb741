package io.postern.manager.definition;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * An object and the attributes that were set on it. It is immutable.
 *
 * <p>{@link #of}, {@link #with} and {@link #check} validate. {@link #withStored} does not, so that
 * what was once stored can always be read back.
 */
public record Definition(ObjectType type, String name, Map<Attribute<?>, Value> values) {

  /** The topic above all others. */
  public static final String BASE_TOPIC = "SYSTEM.BASE.TOPIC";

  /** The model of durable subscriptions' queues. */
  public static final String DURABLE_MODEL = "SYSTEM.DURABLE.MODEL.QUEUE";

  /** The model of other subscriptions' queues. */
  public static final String NON_DURABLE_MODEL = "SYSTEM.NDURABLE.MODEL.QUEUE";

  private static final String AS_PARENT = "ASPARENT";

  /** An attribute's text, which is stored and displayed, and what that was parsed to. */
  public record Value(String text, Object parsed) {}

  public Definition {
    Map<Attribute<?>, Value> copy = new TreeMap<>(Attribute.ORDER);
    copy.putAll(values);
    values = Collections.unmodifiableMap(copy);
  }

  /**
   * An object with every attribute at its default.
   *
   * @throws IllegalArgumentException if the type does not allow the name
   */
  public static Definition of(ObjectType type, String name) {
    return new Definition(type, type.checkName(name), Map.of());
  }

  /**
   * A copy with one attribute set from its MQSC text. A flag takes YES or NO.
   *
   * @throws IllegalArgumentException if the type has no such attribute, or the value is wrong
   */
  public Definition with(Attribute<?> attribute, String value) {
    if (!attribute.belongsTo(type)) {
      throw invalid(attribute + " is not an attribute of a " + type + "; remove it");
    }
    if (mayInherit(attribute) && value.strip().equalsIgnoreCase(AS_PARENT)) {
      return withStored(attribute, AS_PARENT);
    }
    String normal;
    try {
      normal = attribute.kind().normalise(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          label() + ": " + attribute + " is not valid: " + e.getMessage(), e);
    }
    if (type == ObjectType.CHANNEL && attribute == Attribute.MAXMSGL && normal.equals("0")) {
      // On a channel, zero means that only the queue manager's limit applies.
      normal = attribute.defaultText();
    }
    return withStored(attribute, normal);
  }

  public Definition with(Attribute<Integer> attribute, int value) {
    return with(attribute, Integer.toString(value));
  }

  public Definition with(Attribute<Boolean> attribute, boolean value) {
    AttributeKind.Choice<Boolean> kind = (AttributeKind.Choice<Boolean>) attribute.kind();
    return with(attribute, kind.choices().get(kind.meanings().indexOf(value)));
  }

  public <E extends Enum<E>> Definition with(Attribute<E> attribute, E value) {
    return with(attribute, value.name());
  }

  /** A copy with one attribute set from text that is in its normal form already. */
  public Definition withStored(Attribute<?> attribute, String text) {
    Map<Attribute<?>, Value> changed = new HashMap<>(values);
    boolean asParent = mayInherit(attribute) && text.equals(AS_PARENT);
    changed.put(
        attribute,
        new Value(text, asParent ? attribute.defaultValue() : attribute.kind().read(text)));
    return new Definition(type, name, changed);
  }

  /** A copy with one attribute back at its default. */
  public Definition without(Attribute<?> attribute) {
    Map<Attribute<?>, Value> changed = new HashMap<>(values);
    changed.remove(attribute);
    return new Definition(type, name, changed);
  }

  /** A copy that may be shown, or passed on to another object. */
  public Definition withoutSecrets() {
    Map<Attribute<?>, Value> shown = new HashMap<>(values);
    shown.keySet().removeIf(attribute -> attribute.isSecret() || attribute == Attribute.KEEPOLD);
    return new Definition(type, name, shown);
  }

  /** The attributes in which another definition would behave differently. */
  public List<Attribute<?>> differences(Definition other) {
    return Attribute.all().stream().filter(attribute -> differs(other, attribute)).toList();
  }

  private boolean differs(Definition other, Attribute<?> attribute) {
    // These two have no fixed default, so setting one at all is a change.
    boolean settingCounts = attribute == Attribute.AUTODEFQ || attribute == Attribute.CHCKAUTH;
    return !text(attribute).equals(other.text(attribute))
        || (settingCounts && isSet(attribute) != other.isSet(attribute));
  }

  /** The value, or the default if it was not set or is {@linkplain #inherits inherited}. */
  @SuppressWarnings("unchecked") // The attribute's own kind parsed the value.
  public <T> T get(Attribute<T> attribute) {
    Value value = values.get(attribute);
    return value == null ? attribute.defaultValue() : (T) value.parsed();
  }

  /** The value as it is stored and displayed. Code that acts on a value uses {@link #get}. */
  public String text(Attribute<?> attribute) {
    Value value = values.get(attribute);
    if (value != null) {
      return value.text();
    }
    return mayInherit(attribute) && !name.equals(BASE_TOPIC) ? AS_PARENT : attribute.defaultText();
  }

  /** Whether this is a topic that leaves an attribute to the topics above it. */
  public boolean inherits(Attribute<?> attribute) {
    return mayInherit(attribute) && text(attribute).equals(AS_PARENT);
  }

  private boolean mayInherit(Attribute<?> attribute) {
    return type == ObjectType.TOPIC && attribute.isInherited();
  }

  public boolean isBlank(Attribute<?> attribute) {
    return text(attribute).isEmpty();
  }

  public boolean isSet(Attribute<?> attribute) {
    return values.containsKey(attribute);
  }

  /** Whether this object has the attribute, set or not, given its type and channel type. */
  public boolean has(Attribute<?> attribute) {
    if (type == ObjectType.AUTHINFO && !DirectoryRules.applies(attribute, this)) {
      return false;
    }
    return type == ObjectType.CHANNEL
        ? attribute.belongsToChannel(get(Attribute.CHLTYPE))
        : attribute.belongsTo(type);
  }

  /**
   * Returns this definition if its attributes make sense together.
   *
   * @throws IllegalArgumentException with the cause and the remedy, if they do not
   */
  public Definition check() {
    switch (type) {
      case CHANNEL -> checkChannel();
      case QLOCAL -> {
        refuseItself(Attribute.BOQNAME);
        refuseItself(Attribute.STREAMQ);
        checkLocalOrModel();
      }
      case QMODEL -> checkLocalOrModel();
      case AUTHINFO -> DirectoryRules.check(this);
      case QALIAS -> {
        require(Attribute.TARGET, "to name its queue or topic");
        if (get(Attribute.TARGTYPE) == Choices.TargetType.QUEUE) {
          refuseItself(Attribute.TARGET);
        }
      }
      case QREMOTE -> {
        if (!isBlank(Attribute.XMITQ)) {
          require(Attribute.RQMNAME, "to say where XMITQ leads");
        }
      }
      case TOPIC -> {
        require(Attribute.TOPICSTR, "to give its topic string");
        if (name.equals(BASE_TOPIC) && !get(Attribute.WILDCARD)) {
          throw invalid("no wildcard begins above it; set WILDCARD(BLOCK) on the topics to hide");
        }
      }
      case SUB -> {
        require(Attribute.DEST, "to name the queue that takes its publications");
        if (isBlank(Attribute.TOPICOBJ)) {
          require(Attribute.TOPICSTR, "or TOPICOBJ to give its topic");
        }
      }
      case QMGR -> {
        if (get(Attribute.CONNAUTH)
            .matches("SYSTEM\\.DEFAULT\\.AUTHINFO\\.(?!IDPWOS|IDPWLDAP).*")) {
          throw invalid(
              "Postern does not enforce that CONNAUTH; name an AUTHINFO of type IDPWOS or IDPWLDAP");
        }
      }
      case PROCESS, USER -> {}
    }
    return this;
  }

  private void checkLocalOrModel() {
    boolean streams = !isBlank(Attribute.STREAMQ);
    if (streams && get(Attribute.USAGE) == Choices.Usage.XMITQ) {
      throw invalid("a transmission queue cannot have STREAMQ; set it on the queue at the far end");
    }
    if (name.equals(DURABLE_MODEL) || name.equals(NON_DURABLE_MODEL)) {
      if (streams) {
        throw invalid("subscriptions cannot have STREAMQ; copy a topic to a queue with DEFINE SUB");
      }
      if (get(Attribute.CAPEXPRY) > 0) {
        throw invalid("subscriptions share one message, so set CAPEXPRY on their TOPIC");
      }
    }
  }

  private void checkChannel() {
    if (isBlank(Attribute.CHLTYPE)) {
      throw invalid("it needs CHLTYPE(SDR), CHLTYPE(RCVR) or CHLTYPE(SVRCONN)");
    }
    for (Attribute<?> attribute : values.keySet()) {
      if (!has(attribute)) {
        throw invalid(
            "%s is not an attribute of %s; remove it"
                .formatted(attribute, show(Attribute.CHLTYPE)));
      }
    }
    if (get(Attribute.CHLTYPE) == Choices.ChannelType.SDR) {
      require(Attribute.CONNAME, "to find its partner, as in CONNAME('localhost(1414)')");
      require(Attribute.XMITQ, "to name the transmission queue that it serves");
    }
    if (!isBlank(Attribute.SSLPEER)) {
      require(Attribute.SSLCIPH, "to go with SSLPEER");
    }
    if (!isBlank(Attribute.PASSWORD)) {
      require(Attribute.USERID, "to go with PASSWORD");
    }
  }

  private void require(Attribute<?> attribute, String purpose) {
    boolean template =
        name.startsWith("SYSTEM.DEF") || (type == ObjectType.TOPIC && name.equals(BASE_TOPIC));
    if (isBlank(attribute) && !template) {
      throw invalid("it needs " + attribute + " " + purpose);
    }
  }

  private void refuseItself(Attribute<String> attribute) {
    if (get(attribute).equals(name)) {
      throw invalid(attribute + " names the queue itself; name another");
    }
  }

  IllegalArgumentException invalid(String cause) {
    return new IllegalArgumentException(label() + ": " + cause);
  }

  /** The CHLTYPE of a channel or the AUTHTYPE of an AUTHINFO, and otherwise blank. */
  public String subtype() {
    return text(type == ObjectType.AUTHINFO ? Attribute.AUTHTYPE : Attribute.CHLTYPE);
  }

  /** The type and the name, as in QLOCAL(ORDERS). */
  public String label() {
    return type + "(" + name + ")";
  }

  /** Shows what was set, with secrets masked. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(" ").add(label());
    values.keySet().forEach(attribute -> text.add(show(attribute)));
    return text.toString();
  }

  /** One attribute as KEYWORD(value), masked if it is secret. */
  public String show(Attribute<?> attribute) {
    return attribute + "(" + (attribute.isSecret() ? "********" : text(attribute)) + ")";
  }
}
