package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Reason;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.PropertyNames;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The application properties section. An entry that JMS holds exactly becomes a JMS property. Any
 * other is kept as it was encoded, and JMS sees it widened or not at all.
 */
final class ApplicationProperties {
  static final int MAX_COUNT = 10_000;

  /** Properties that the JMS provider sets, whatever their sender says. */
  private static final Set<String> SET_BY_PROVIDER =
      Set.of(AmqpRemainder.PROPERTY, "JMSXUserID", "JMSXDeliveryCount");

  private ApplicationProperties() {}

  /** Adds what JMS sees to its properties, and writes a map of the entries that must be kept. */
  static void read(Value map, Map<String, @Nullable Object> jms, ByteBuf kept) {
    if (map.count() > 2 * MAX_COUNT) {
      throw Reason.MSG_TOO_BIG_FOR_Q_MGR.because(
          "A message has %s application properties, and may have %s. Move data to the body"
              .formatted(map.count() / 2, MAX_COUNT));
    }
    Set<String> keptNames = new HashSet<>();
    int keptMap = ValueWriter.begin(kept, FormatCode.MAP);
    Value key = map.first();
    for (int left = map.count(); left > 0; left -= 2) {
      String name = nameOf(key);
      Value value = key.next();
      if (jms.containsKey(name) || keptNames.contains(name)) {
        throw Validator.malformed(
            "the application property at byte %s is a repeat".formatted(key.start()));
      }
      if (isVisible(name, value)) {
        jms.put(name, toJms(value));
      } else if (PropertyNames.DUPLICATE_IDS.contains(name)) {
        throw Validator.malformed(name + " must be a string, or no duplicate would be detected");
      }
      if (!isExact(name, key, value)) {
        keptNames.add(name);
        key.copyTo(kept);
        value.copyTo(kept);
      }
      key = value.next();
    }
    ValueWriter.end(kept, keptMap, 2 * keptNames.size());
  }

  private static String nameOf(Value key) {
    if (!key.isText()) {
      throw Validator.malformed("the name of an application property is not a string");
    }
    return key.text();
  }

  private static boolean isVisible(String name, Value value) {
    return SimpleValues.isSimple(value)
        && value.type() != FormatCode.BINARY
        && !SET_BY_PROVIDER.contains(name);
  }

  private static boolean isExact(String name, Value key, Value value) {
    return isVisible(name, value)
        && !SimpleValues.isWidened(key)
        && !SimpleValues.isWidened(value)
        && value.type() != FormatCode.CHAR
        && !Properties.JMS_NAMES.contains(name);
  }

  /** A JMS property cannot be a character. */
  private static @Nullable Object toJms(Value value) {
    Object jms = SimpleValues.toJms(value);
    return jms instanceof Character ? jms.toString() : jms;
  }

  /**
   * Writes the section, unless it would be empty, and consumes the JMS properties. A kept entry
   * gives way to a property that has changed since, as on a dead letter.
   */
  static void write(ByteBuf out, Map<String, @Nullable Object> jms, Value kept) {
    jms.keySet().removeAll(SET_BY_PROVIDER);
    if (jms.isEmpty() && kept.count() == 0) {
      return;
    }
    int map = ValueWriter.begin(Section.APPLICATION_PROPERTIES.begin(out), FormatCode.MAP);
    int entries = 0;
    Value key = kept.first();
    for (int left = kept.count(); left > 0; left -= 2) {
      String name = nameOf(key);
      Value value = key.next();
      if (isCurrent(name, value, jms)) {
        jms.remove(name);
        key.copyTo(out);
        value.copyTo(out);
        entries++;
      }
      key = value.next();
    }
    jms.forEach(
        (name, value) -> {
          ValueWriter.text(out, FormatCode.STRING, name);
          SimpleValues.write(out, value);
        });
    ValueWriter.end(out, map, 2 * (entries + jms.size()));
  }

  private static boolean isCurrent(String name, Value kept, Map<String, @Nullable Object> jms) {
    if (!isVisible(name, kept) || Properties.JMS_NAMES.contains(name)) {
      return !jms.containsKey(name);
    }
    return jms.containsKey(name) && Objects.equals(jms.get(name), toJms(kept));
  }
}
