package io.postern.manager.definition;

import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * An object and the attributes that were set on it. It is immutable.
 *
 * <p>{@link #of}, {@link #with} and {@link #check} validate. The constructor does not, so that what
 * was once stored can always be read back.
 */
public record Definition(ObjectType type, String name, Map<Attribute, String> values) {

  public Definition {
    Map<Attribute, String> copy = new EnumMap<>(Attribute.class);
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
   * A copy with one attribute set. A flag takes YES or NO.
   *
   * @throws IllegalArgumentException if the type has no such attribute, or the value is wrong
   */
  public Definition with(Attribute attribute, String value) {
    if (!attribute.belongsTo(type)) {
      throw invalid(attribute + " is not an attribute of a " + type + "; remove it");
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
      normal = attribute.defaultValue();
    }
    Map<Attribute, String> changed = new EnumMap<>(Attribute.class);
    changed.putAll(values);
    changed.put(attribute, normal);
    return new Definition(type, name, changed);
  }

  /** A copy with one attribute back at its default. */
  public Definition without(Attribute attribute) {
    Map<Attribute, String> changed = new EnumMap<>(Attribute.class);
    changed.putAll(values);
    changed.remove(attribute);
    return new Definition(type, name, changed);
  }

  /** A copy that may be shown, or passed on to another object. */
  public Definition withoutSecrets() {
    return without(Attribute.PASSWORD).without(Attribute.PWHASH);
  }

  /** The attributes in which another definition would behave differently. */
  public List<Attribute> differences(Definition other) {
    // These two have no fixed default, so setting one at all is a change.
    return Arrays.stream(Attribute.values())
        .filter(
            a ->
                (a == Attribute.AUTODEFQ || a == Attribute.CHCKAUTH)
                    ? !Objects.equals(values.get(a), other.values.get(a))
                    : !other.is(a, text(a)))
        .toList();
  }

  /** The value, or the default if it was not set. Blank is the empty string. */
  public String text(Attribute attribute) {
    return values.getOrDefault(attribute, attribute.defaultValue());
  }

  /** The value of a numeric attribute, or -1 for AUTO. It is parsed on each call. */
  public int number(Attribute attribute) {
    return is(attribute, AttributeKind.Range.AUTO) ? -1 : Integer.parseInt(text(attribute));
  }

  /** Whether the value is ENABLED or YES, or the flag is set. */
  public boolean on(Attribute attribute) {
    return is(attribute, "ENABLED") || is(attribute, "YES");
  }

  public boolean is(Attribute attribute, String choice) {
    return text(attribute).equals(choice);
  }

  /** Whether this object has the attribute, set or not, given its type and channel type. */
  public boolean has(Attribute attribute) {
    return type == ObjectType.CHANNEL
        ? attribute.belongsToChannel(text(Attribute.CHLTYPE))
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
      case QLOCAL -> refuseItself(Attribute.BOQNAME);
      case QALIAS -> {
        require(Attribute.TARGET, "to name its queue or topic");
        if (is(Attribute.TARGTYPE, "QUEUE")) {
          refuseItself(Attribute.TARGET);
        }
      }
      case QREMOTE -> {
        if (!is(Attribute.XMITQ, "")) {
          require(Attribute.RQMNAME, "to say where XMITQ leads");
        }
      }
      case TOPIC -> require(Attribute.TOPICSTR, "to give its topic string");
      case QMGR -> {
        if (text(Attribute.CONNAUTH).matches("SYSTEM\\.DEFAULT\\.AUTHINFO\\.(?!IDPWOS).*")) {
          throw invalid("Postern does not enforce that CONNAUTH; name an AUTHINFO of type IDPWOS");
        }
      }
      case QMODEL, PROCESS, USER, AUTHINFO -> {}
    }
    return this;
  }

  private void checkChannel() {
    if (is(Attribute.CHLTYPE, "")) {
      throw invalid("it needs CHLTYPE(SDR), CHLTYPE(RCVR) or CHLTYPE(SVRCONN)");
    }
    for (Attribute attribute : values.keySet()) {
      if (!has(attribute)) {
        throw invalid(
            attribute
                + " is not an attribute of CHLTYPE("
                + text(Attribute.CHLTYPE)
                + "); remove it");
      }
    }
    if (is(Attribute.CHLTYPE, "SDR")) {
      if (!is(Attribute.MCAUSER, "")) {
        throw invalid("Postern does not enforce MCAUSER on a sender; remove it");
      }
      require(Attribute.CONNAME, "to find its partner, as in CONNAME('localhost(1414)')");
      require(Attribute.XMITQ, "to name the transmission queue that it serves");
    }
    if (!is(Attribute.SSLPEER, "")) {
      require(Attribute.SSLCIPH, "to go with SSLPEER");
    }
    if (!is(Attribute.PASSWORD, "")) {
      require(Attribute.USERID, "to go with PASSWORD");
    }
  }

  private void require(Attribute attribute, String purpose) {
    // Topics do not inherit PUB or SUB from the base topic, so disabling those there is refused.
    boolean template =
        name.startsWith("SYSTEM.DEF")
            || (name.equals("SYSTEM.BASE.TOPIC") && on(Attribute.PUB) && on(Attribute.SUB));
    if (is(attribute, "") && !template) {
      throw invalid("it needs " + attribute + " " + purpose);
    }
  }

  private void refuseItself(Attribute attribute) {
    if (is(attribute, name)) {
      throw invalid(attribute + " names the queue itself; name another");
    }
  }

  private IllegalArgumentException invalid(String cause) {
    return new IllegalArgumentException(label() + ": " + cause);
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
  public String show(Attribute attribute) {
    return attribute + "(" + (attribute.isSecret() ? "********" : text(attribute)) + ")";
  }
}
