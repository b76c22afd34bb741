package io.postern.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.server.messages.MessageView;
import io.postern.transport.frame.ListedMessage;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A message as text of a bounded length. Numbers are text too, because JavaScript would round a
 * long. The bytes of an object are shown as any other bytes are.
 *
 * @param preview the start of the body, on one line
 */
record ConsoleMessage(
    Map<String, String> headers, Map<String, String> properties, String preview, String body) {
  static final int MAX_BODY_BYTES = 16 * 1024;
  private static final int MAX_DUMP_BYTES = 2048;
  private static final int MAX_VALUE_LENGTH = 1024;
  private static final int MAX_PROPERTIES = 200;
  private static final int PREVIEW_LENGTH = 120;

  static ConsoleMessage of(ListedMessage delivery) {
    Map<String, Object> view = new LinkedHashMap<>(MessageView.of(delivery, MAX_BODY_BYTES));
    boolean cut = view.remove("truncated") != null;
    Map<?, ?> properties = view.remove("properties") instanceof Map<?, ?> map ? map : Map.of();
    String body = lines(view.remove("body"));
    String preview = clip(body, PREVIEW_LENGTH);
    if (view.remove("bodyBase64") instanceof String encoded) {
      byte[] bytes = Base64.getDecoder().decode(encoded);
      int shown = Math.min(bytes.length, MAX_DUMP_BYTES);
      cut |= shown < bytes.length;
      body = ByteBufUtil.prettyHexDump(Unpooled.wrappedBuffer(bytes, 0, shown));
      preview = clip(new String(bytes, US_ASCII), PREVIEW_LENGTH).replaceAll("[^ -~]", ".");
    }
    return new ConsoleMessage(
        texts(view), texts(properties), preview, cut ? body + "\n… (the rest is not shown)" : body);
  }

  private static String lines(@Nullable Object body) {
    if (body instanceof Map<?, ?> map) {
      return lines(
          map.entrySet().stream().map(e -> e.getKey() + " = " + text(e.getValue())).toList());
    } else if (body instanceof List<?> list) {
      return list.stream().map(ConsoleMessage::text).collect(Collectors.joining("\n"));
    }
    return body == null ? "" : body.toString();
  }

  private static Map<String, String> texts(Map<?, ?> values) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : values.entrySet().stream().limit(MAX_PROPERTIES).toList()) {
      String name = clip(text(entry.getKey()), MAX_VALUE_LENGTH);
      texts.put(name, clip(text(entry.getValue()), MAX_VALUE_LENGTH));
    }
    if (values.size() > MAX_PROPERTIES) {
      texts.put("…", (values.size() - MAX_PROPERTIES) + " more");
    }
    return texts;
  }

  private static String text(@Nullable Object value) {
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  private static String clip(String text, int length) {
    return text.length() > length ? text.substring(0, length) + "…" : text;
  }
}
