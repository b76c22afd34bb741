package io.postern.transport.message;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Properties that are derived from a message's descriptor, unless the sender set them. */
public final class ImpliedProperties {
  public static final int REPLY = 2;
  public static final int REPORT = 4;

  private static final int REQUEST = 1;
  private static final int DATAGRAM = 8;
  private static final int JAVA_APPLICATION = 28;
  private static final int NATIVE_ENCODING = 273;

  private ImpliedProperties() {}

  /** The value of such a property, or null if the name is not one. */
  public static @Nullable Object of(Descriptor message, String name) {
    return switch (name) {
      case "JMSXUserID" -> message.user().isEmpty() ? null : message.user();
      case "JMSXAppID" -> message.application().isEmpty() ? null : message.application();
      case PropertyNames.MESSAGE_TYPE -> isRequest(message) ? REQUEST : DATAGRAM;
      case PropertyNames.FEEDBACK -> 0;
      case PropertyNames.FORMAT -> message.bodyType() == BodyType.TEXT ? "MQSTR   " : "        ";
      case "JMS_IBM_PutApplType" -> JAVA_APPLICATION;
      case "JMS_IBM_PutDate" -> putAt(message, "uuuuMMdd");
      case "JMS_IBM_PutTime" -> putAt(message, "HHmmssSS");
      case "JMS_IBM_Encoding" -> NATIVE_ENCODING;
      case PropertyNames.CHARACTER_SET -> "UTF-8";
      default -> null;
    };
  }

  private static boolean isRequest(Descriptor message) {
    Address replyTo = message.replyTo();
    return replyTo != null && !replyTo.isTopic();
  }

  private static String putAt(Descriptor message, String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
        .format(Instant.ofEpochMilli(message.timestamp()).atOffset(ZoneOffset.UTC));
  }
}
