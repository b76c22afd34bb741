package io.postern.manager.routing;

import static io.postern.transport.message.PropertyNames.SCHEDULED_DELIVERY;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The properties by which a sender gives orders to Artemis or ActiveMQ Classic. Each is turned into
 * Postern's own form, or refused.
 */
final class ForeignProperties {
  private static final String DELAY = "AMQ_SCHEDULED_DELAY";
  private static final String GROUP_ID = "_AMQ_GROUP_ID";
  private static final String GROUP_SEQUENCE = "_AMQ_GROUP_SEQUENCE";
  private static final List<String> TRANSLATED =
      List.of(SCHEDULED_DELIVERY, DELAY, GROUP_ID, GROUP_SEQUENCE);

  private ForeignProperties() {}

  /** Whether a message will be encoded anew. */
  static boolean needTranslation(Envelope message) {
    return TRANSLATED.stream().anyMatch(name -> message.property(name) != null);
  }

  /** Refuses a message that asks for what Postern does not do. */
  static void check(Envelope message) {
    for (String name : List.of("AMQ_SCHEDULED_PERIOD", "AMQ_SCHEDULED_REPEAT")) {
      if (number(name, message.property(name)) != 0) {
        throw repeats(name);
      }
    }
    if (message.property("AMQ_SCHEDULED_CRON") instanceof String cron && !cron.isBlank()) {
      throw repeats("AMQ_SCHEDULED_CRON");
    }
    if (message.property("AMQ_SCHEDULER_ACTION") != null) {
      throw refusal(
          "AMQ_SCHEDULER_ACTION manages ActiveMQ's scheduler. Postern's delayed messages wait on their own queues, so manage them there");
    }
    if (message.property(PropertyNames.LAST_VALUE) != null) {
      throw refusal(
          PropertyNames.LAST_VALUE
              + " asks for a last-value queue, and Postern keeps every message. Remove it, and let old values expire with setTimeToLive or CAPEXPRY");
    }
  }

  private static Refusal repeats(String name) {
    return refusal(
        name
            + " asks for a schedule, and Postern delivers a message once. Send one for each time, with setDeliveryDelay or "
            + DELAY);
  }

  /**
   * Moves the orders to Postern's headers and properties, so that a consumer that sends the message
   * on does not repeat them. Of several delivery times the latest counts.
   */
  static Envelope translate(Envelope message, long nowMs) {
    Map<String, @Nullable Object> properties = message.properties();
    long timeMs = number(SCHEDULED_DELIVERY, properties.remove(SCHEDULED_DELIVERY));
    long delayMs = number(DELAY, properties.remove(DELAY));
    Descriptor descriptor = message.descriptor();
    if (delayMs > 0) {
      timeMs = Math.max(timeMs, after(nowMs, delayMs));
      if (descriptor.expiration() > 0) {
        // ActiveMQ Classic starts the time to live when the delay ends.
        descriptor = descriptor.expiringAt(after(descriptor.expiration(), delayMs));
      }
    }
    rename(properties, GROUP_ID, PropertyNames.GROUP_ID);
    rename(properties, GROUP_SEQUENCE, PropertyNames.GROUP_SEQUENCE);
    if (timeMs > Math.max(nowMs, descriptor.deliveryTime())) {
      descriptor = descriptor.deliveredAt(timeMs);
    }
    return Envelope.encode(descriptor, properties, message.body());
  }

  private static long after(long timeMs, long delayMs) {
    return timeMs + Math.min(delayMs, Long.MAX_VALUE - timeMs);
  }

  private static void rename(Map<String, @Nullable Object> properties, String from, String to) {
    Object value = properties.remove(from);
    if (value != null) {
      properties.putIfAbsent(to, value);
    }
  }

  /** Text is read too, since many senders can set nothing else. */
  private static long number(String name, @Nullable Object value) {
    if (value instanceof Number number) {
      return number.longValue();
    }
    try {
      return value == null ? 0 : Long.parseLong(value.toString().strip());
    } catch (NumberFormatException e) {
      throw refusal(name + " must be a whole number. Set it with setLongProperty");
    }
  }

  private static Refusal refusal(String text) {
    return Reason.OPTION_NOT_VALID_FOR_TYPE.because("The property " + text);
  }
}
