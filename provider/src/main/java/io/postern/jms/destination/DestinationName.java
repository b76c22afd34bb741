package io.postern.jms.destination;

import io.postern.transport.Reason;
import io.postern.transport.message.Address;
import io.postern.transport.net.Url;
import jakarta.jms.InvalidDestinationRuntimeException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A parsed destination name or URI. Its options override the settings of a producer.
 *
 * @param persistence a JMS delivery mode, {@link #OF_QUEUE} or {@link #OF_APPLICATION}
 * @param priority from 0 to 9, {@link #OF_QUEUE} or {@link #OF_APPLICATION}
 * @param expiryMs a time to live, or {@link #OF_APPLICATION}
 * @param descriptorOnly whether the application's own properties are left out
 * @param ccsid the character set of bytes that name none, or {@link #OF_APPLICATION}
 */
public record DestinationName(
    String text,
    Address address,
    int persistence,
    int priority,
    long expiryMs,
    boolean descriptorOnly,
    int ccsid) {
  public static final int OF_QUEUE = -1;
  public static final int OF_APPLICATION = -2;

  /** IBM MQ may send a persistent message as a non-persistent one then. Postern never does. */
  private static final int HIGH = 3;

  private static final int CHARACTER_WILDCARDS = 1;
  private static final String QUEUE = Address.QUEUE_SCHEME;
  private static final String TOPIC = Address.TOPIC_SCHEME;
  private static final List<String> OPTIONS =
      List.of(
          "persistence",
          "priority",
          "expiry",
          "targetClient",
          "receiveConversion",
          "brokerVersion",
          "wildcardFormat",
          "CCSID");

  /** Options of IBM MQ's URIs that are accepted and have no effect here. */
  private static final Set<String> IGNORED =
      Set.of("failIfQuiesce", "mdMessageContext", "putAsyncAllowed", "readAheadAllowed");

  /** Options of IBM MQ's URIs that are accepted only with a value that says what Postern does. */
  private static final Map<String, Restriction> RESTRICTED =
      Map.of(
          "encoding",
          new Restriction(
              "1|17|257|273",
              "numbers are big-endian here. Write others with writeBytes, and set the property JMS_IBM_Encoding"),
          "messageBody",
          new Restriction(
              "[02]",
              "no body has an MQRFH2 here. Use properties, or targetClient=1 to leave them out"),
          "mdReadEnabled",
          new Restriction(
              "(?i)false",
              "there are no JMS_IBM_MQMD properties. Read the JMS headers, JMSXUserID, JMSXAppID and the other JMS_IBM properties"),
          "mdWriteEnabled",
          new Restriction(
              "(?i)false",
              "JMS_IBM_MQMD properties set no header. Use setJMSCorrelationID, the other JMS headers and the other JMS_IBM properties"));

  private record Restriction(String allowed, String advice) {}

  static DestinationName of(Address address) {
    return new DestinationName(
        address.toString(),
        address,
        OF_APPLICATION,
        OF_APPLICATION,
        OF_APPLICATION,
        false,
        OF_APPLICATION);
  }

  public static DestinationName ofQueue(@Nullable String text) {
    if (text == null || text.startsWith(TOPIC)) {
      throw bad(text, "it is not a queue");
    }
    String[] parts = text.split("\\?", 2);
    if (parts[0].startsWith(QUEUE) && parts[0].indexOf('/', QUEUE.length()) < 0) {
      throw bad(text, "a slash must come before the queue's name");
    }
    return withOptions(text, Address.parse(parts[0]), parts);
  }

  public static DestinationName ofTopic(@Nullable String text) {
    if (text == null || text.startsWith(QUEUE)) {
      throw bad(text, "it is not a topic");
    }
    String[] parts =
        text.startsWith(TOPIC)
            ? text.substring(TOPIC.length()).split("\\?", 2)
            : new String[] {text};
    return withOptions(text, Address.parse(TOPIC + parts[0]), parts);
  }

  private static DestinationName withOptions(String text, Address address, String[] parts) {
    if (address.name().isBlank()) {
      throw bad(text, "it has no name");
    }
    Map<String, String> options;
    try {
      options = parts.length > 1 ? Url.options(parts[1]) : Map.of();
    } catch (IllegalArgumentException e) {
      throw bad(text, "its options are not key=value&key=value");
    }
    options.forEach((option, value) -> checkSupported(text, option, value));
    // Text is Unicode from end to end, and there is one kind of publication, so any value does.
    number(text, options, "receiveConversion", "[12]");
    number(text, options, "brokerVersion", "-1|[01]");
    if (number(text, options, "wildcardFormat", "[01]") == CHARACTER_WILDCARDS
        && address.isTopic()
        && address.name().chars().anyMatch(letter -> "*%+#".indexOf(letter) >= 0)) {
      throw bad(
          text,
          "wildcardFormat=1 asks for wildcards of characters, and Postern's are + and # for whole levels");
    }
    int persistence = (int) number(text, options, "persistence", "-[12]|[123]");
    return new DestinationName(
        text,
        address,
        persistence == HIGH ? OF_APPLICATION : persistence,
        (int) number(text, options, "priority", "-[12]|\\d"),
        number(text, options, "expiry", "-2|\\d{1,18}"),
        number(text, options, "targetClient", "[01]") == 1,
        (int) number(text, options, "CCSID", "\\d{1,5}"));
  }

  private static void checkSupported(String text, String option, String value) {
    Restriction restriction = RESTRICTED.get(option);
    if (restriction == null && !OPTIONS.contains(option) && !IGNORED.contains(option)) {
      throw bad(text, "the option '" + option + "' is none of " + OPTIONS);
    } else if (restriction != null && !value.matches(restriction.allowed)) {
      throw bad(text, "%s=%s cannot work, since %s".formatted(option, value, restriction.advice));
    }
  }

  private static long number(String text, Map<String, String> options, String name, String form) {
    String value = options.get(name);
    if (value != null && !value.matches(form)) {
      throw bad(text, "the option " + name + " cannot be '" + value + "'");
    }
    return value == null ? OF_APPLICATION : Long.parseLong(value);
  }

  private static InvalidDestinationRuntimeException bad(@Nullable String text, String cause) {
    return new InvalidDestinationRuntimeException(
        "Bad destination '%s': %s. Write ORDERS, queue://QM2/ORDERS or topic://prices/eu"
            .formatted(text, cause),
        Integer.toString(Reason.OBJECT_NAME_ERROR.code()));
  }
}
