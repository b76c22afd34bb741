package io.postern.server.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Utf8;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.Values;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message as plain data, for JSON or a table. An object's bytes stay bytes. */
public final class MessageView {
  private MessageView() {}

  /**
   * The fields of a message, without those that it lacks.
   *
   * @param maxBodyBytes a longer body is cut, and marked as {@code truncated}
   */
  public static Map<String, Object> of(Deliver delivery, int maxBodyBytes) {
    Envelope message = delivery.message();
    return of(message, delivery.count(), message.size() - message.bodyOffset(), maxBodyBytes);
  }

  /** The same, with its key and state, and when a scheduled one is due. */
  public static Map<String, Object> of(ListedMessage listed, int maxBodyBytes) {
    Map<String, Object> view =
        of(listed.message(), listed.deliveryCount(), listed.bodyBytes(), maxBodyBytes);
    view.put("key", listed.key());
    view.put("state", listed.state().name());
    view.computeIfAbsent("due", unused -> time(listed.dueMs()));
    if (!listed.whole()) {
      view.put("truncated", true);
    }
    return view;
  }

  private static Map<String, Object> of(
      Envelope envelope, int deliveryCount, int bodyBytes, int maxBodyBytes) {
    Descriptor message = envelope.descriptor();
    Map<String, @Nullable Object> view = new LinkedHashMap<>();
    view.put("id", message.id().toString());
    String jmsId = AmqpRemainder.jmsMessageId(envelope);
    view.put("jmsMessageId", jmsId.equals(message.id().toString()) ? null : jmsId);
    view.put("timestamp", time(message.timestamp()));
    view.put("destination", message.destination().toString());
    view.put("persistent", message.persistent());
    view.put("priority", message.priority());
    view.put("deliveryCount", deliveryCount);
    view.put("expiration", time(message.expiration()));
    view.put("correlationId", message.correlationId());
    view.put("replyTo", message.replyTo() == null ? null : message.replyTo().toString());
    view.put("type", message.type());
    view.put("user", message.user().isEmpty() ? null : message.user());
    view.put("properties", AmqpRemainder.without(envelope.properties()));
    view.put("bodyType", message.bodyType().name());
    ByteBuffer body = envelope.body();
    view.put("bodyBytes", bodyBytes);
    if (body != null) {
      ByteBuf shown =
          Unpooled.wrappedBuffer(body).slice(0, Math.min(maxBodyBytes, body.remaining()));
      putBody(view, message.bodyType(), shown, shown.readableBytes() < bodyBytes);
    }
    Map<String, Object> present = new LinkedHashMap<>();
    view.forEach((name, value) -> present.computeIfAbsent(name, unused -> value));
    return present;
  }

  private static @Nullable String time(long epochMs) {
    return epochMs == 0 ? null : Instant.ofEpochMilli(epochMs).toString();
  }

  private static void putBody(
      Map<String, @Nullable Object> view, BodyType type, ByteBuf body, boolean cut) {
    Object values = cut ? null : values(type, body.duplicate());
    if (type == BodyType.TEXT) {
      view.put("body", Utf8.decode(body.array(), body.arrayOffset(), body.readableBytes()));
    } else if (values != null) {
      view.put("body", values);
    } else {
      view.put("bodyBase64", UTF_8.decode(Base64.getEncoder().encode(body.nioBuffer())).toString());
    }
    view.put("truncated", cut ? true : null);
  }

  /** The queue manager never checks a body, so one that claims to hold values may not. */
  private static @Nullable Object values(BodyType type, ByteBuf body) {
    try {
      if (type == BodyType.MAP) {
        return Values.readMap(body);
      }
      List<@Nullable Object> stream = new ArrayList<>();
      while (type == BodyType.STREAM && body.isReadable()) {
        stream.add(Values.read(body));
      }
      return type == BodyType.STREAM ? stream : null;
    } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
      return null;
    }
  }
}
