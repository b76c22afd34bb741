package io.postern.amqp.message;

import io.postern.transport.message.BodyType;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a content type says about binary data. */
final class ContentTypes {
  private static final String BYTES = "application/octet-stream";
  private static final String OBJECT = "application/x-java-serialized-object";
  private static final String CHARSET = "charset=";
  private static final Set<String> UTF_8_NAMES = Set.of("utf-8", "utf8", "us-ascii", "ascii");
  private static final Set<String> TEXTUAL =
      Set.of(
          "application/json",
          "application/xml",
          "application/xml-dtd",
          "application/javascript",
          "application/ecmascript");

  private ContentTypes() {}

  /** The content type that the AMQP JMS mapping gives a kind of message. */
  static @Nullable String impliedBy(BodyType type) {
    return type == BodyType.BYTES ? BYTES : type == BodyType.OBJECT ? OBJECT : null;
  }

  /** The kind of message for such data. It is text only if it is said to be in UTF-8. */
  static BodyType bodyTypeOf(@Nullable String contentType) {
    if (contentType == null || contentType.equals(BYTES)) {
      return BodyType.BYTES;
    } else if (contentType.equals(OBJECT)) {
      return BodyType.OBJECT;
    }
    String[] parts = contentType.toLowerCase(Locale.ROOT).split(";", 16);
    for (String part : parts) {
      String parameter = part.strip().replace("\"", "");
      if (parameter.startsWith(CHARSET)
          && !UTF_8_NAMES.contains(parameter.substring(CHARSET.length()))) {
        return BodyType.BYTES;
      }
    }
    return isTextual(parts[0].strip()) ? BodyType.TEXT : BodyType.BYTES;
  }

  private static boolean isTextual(String type) {
    return type.startsWith("text/")
        || TEXTUAL.contains(type)
        || (type.startsWith("application/") && (type.endsWith("+json") || type.endsWith("+xml")));
  }
}
