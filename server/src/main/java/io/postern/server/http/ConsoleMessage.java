package io.postern.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.server.messages.MessageView;
import io.postern.transport.frame.ListedMessage;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A message as text of a bounded length. Numbers are text too, because JavaScript would round a
 * long. The bytes of an object are shown as any other bytes are.
 *
 * @param preview the start of the body, on one line
 * @param text the body, unless it is bytes that are not UTF-8 text
 * @param hex a dump of the body, if it is bytes
 * @param cut whether there is more to the body than is shown
 */
record ConsoleMessage(
    String key,
    Map<String, String> headers,
    Map<String, String> properties,
    String preview,
    @Nullable String text,
    @Nullable String hex,
    boolean cut) {
  static final int MAX_BODY_BYTES = 16 * 1024;
  private static final int MAX_DUMP_BYTES = 2048;
  private static final int MAX_VALUE_LENGTH = 1024;
  private static final int MAX_PROPERTIES = 200;
  private static final int PREVIEW_LENGTH = 120;
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\s]]");

  static ConsoleMessage of(ListedMessage listed) {
    Map<String, Object> view = new LinkedHashMap<>(MessageView.of(listed, MAX_BODY_BYTES));
    view.remove("key");
    boolean cut = view.remove("truncated") != null;
    Map<?, ?> properties = view.remove("properties") instanceof Map<?, ?> map ? map : Map.of();
    if (!(view.remove("bodyBase64") instanceof String encoded)) {
      String text = lines(view.remove("body"));
      return new ConsoleMessage(
          listed.key(),
          texts(view),
          texts(properties),
          clip(text, PREVIEW_LENGTH),
          text,
          null,
          cut);
    }
    byte[] bytes = Base64.getDecoder().decode(encoded);
    String text = asText(bytes, cut);
    int dumped = Math.min(bytes.length, MAX_DUMP_BYTES);
    String readable = text != null ? text : new String(bytes, US_ASCII).replaceAll("[^ -~]", ".");
    return new ConsoleMessage(
        listed.key(),
        texts(view),
        texts(properties),
        clip(readable, PREVIEW_LENGTH),
        text,
        ByteBufUtil.prettyHexDump(Unpooled.wrappedBuffer(bytes, 0, dumped))
            + (dumped < bytes.length ? "\n…" : ""),
        cut || (text == null && dumped < bytes.length));
  }

  /** Null unless the bytes are UTF-8 with no control codes. A cut may fall within a character. */
  private static @Nullable String asText(byte[] bytes, boolean cut) {
    CharBuffer text = CharBuffer.allocate(bytes.length);
    boolean malformed = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), text, !cut).isError();
    return malformed || CONTROL.matcher(text.flip()).find() ? null : text.toString();
  }

  private static String lines(@Nullable Object body) {
    if (body instanceof Map<?, ?> map) {
      return lines(
          map.entrySet().stream().map(e -> e.getKey() + " = " + show(e.getValue())).toList());
    } else if (body instanceof List<?> list) {
      return list.stream().map(ConsoleMessage::show).collect(Collectors.joining("\n"));
    }
    return body == null ? "" : body.toString();
  }

  private static Map<String, String> texts(Map<?, ?> values) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : values.entrySet().stream().limit(MAX_PROPERTIES).toList()) {
      String name = clip(show(entry.getKey()), MAX_VALUE_LENGTH);
      texts.put(name, clip(show(entry.getValue()), MAX_VALUE_LENGTH));
    }
    if (values.size() > MAX_PROPERTIES) {
      texts.put("…", (values.size() - MAX_PROPERTIES) + " more");
    }
    return texts;
  }

  private static String show(@Nullable Object value) {
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  private static String clip(String text, int length) {
    return text.length() > length ? text.substring(0, length) + "…" : text;
  }
}
