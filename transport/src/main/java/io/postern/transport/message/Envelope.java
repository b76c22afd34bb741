package io.postern.transport.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.transport.Fields;
import io.postern.transport.Utf8;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An encoded message: descriptor, properties, body. It is immutable, and decodes only the part that
 * is asked for. The layout is in docs/protocol.md.
 */
public final class Envelope {
  /** The most that a body, with its properties, may hold. */
  public static final int MAX_LENGTH = 100 * 1024 * 1024;

  /** The most that an encoded message may take: it has room for descriptors and dead letters. */
  public static final int MAX_ENCODED_LENGTH = MAX_LENGTH + 512 * 1024;

  private static final byte VERSION = 1;
  private static final List<BodyType> BODY_TYPES = List.of(BodyType.values());

  private static final int FLAGS = 1;
  private static final int PRIORITY = 2;
  private static final int BODY_TYPE = 3;
  private static final int ID = 4;
  private static final int TIMESTAMP = ID + MessageId.BYTES;
  private static final int EXPIRATION = TIMESTAMP + Long.BYTES;
  private static final int DELIVERY_TIME = EXPIRATION + Long.BYTES;
  private static final int REPORT = DELIVERY_TIME + Long.BYTES;
  private static final int HOPS = REPORT + Integer.BYTES;
  private static final int PROPERTIES_OFFSET = HOPS + 1;
  private static final int BODY_OFFSET = PROPERTIES_OFFSET + Integer.BYTES;
  private static final int NAMES = BODY_OFFSET + Integer.BYTES;

  private static final int PERSISTENT = 1;
  private static final int GROUPED = 2;
  private static final int HAS_BODY = 4;
  private static final int KEY_SPENT = 8;

  private static final List<byte[]> ORDER_PREFIXES =
      PropertyNames.ORDER_PREFIXES.stream().map(Utf8::encode).toList();

  private final byte[] bytes;

  private Envelope(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Encodes a message. A null body differs from an empty one. The body is not consumed. */
  public static Envelope encode(
      Descriptor message,
      Map<String, ? extends @Nullable Object> properties,
      @Nullable ByteBuffer body) {
    ByteBuf out = Unpooled.buffer();
    out.writeByte(VERSION);
    out.writeByte(
        (message.persistent() ? PERSISTENT : 0)
            | (properties.get(PropertyNames.GROUP_ID) != null ? GROUPED : 0)
            | (body != null ? HAS_BODY : 0));
    out.writeByte(message.priority());
    Fields.writeChoice(out, message.bodyType());
    message.id().write(out);
    out.writeLong(message.timestamp());
    out.writeLong(message.expiration());
    out.writeLong(message.deliveryTime());
    out.writeInt(reportOptions(properties));
    out.writeByte(message.hops());
    out.writeZero(NAMES - PROPERTIES_OFFSET);
    Fields.writeOptional(out, message.correlationId(), Fields::writeText);
    Address.write(out, message.destination());
    Fields.writeText(out, message.user());
    Fields.writeOptional(out, message.replyTo(), Address::write);
    Fields.writeOptional(out, message.type(), Fields::writeText);
    Fields.writeText(out, message.application());
    out.setInt(PROPERTIES_OFFSET, out.writerIndex());
    Values.writeMap(out, properties);
    int head = out.writerIndex();
    out.setInt(BODY_OFFSET, head);

    byte[] bytes = new byte[head + (body == null ? 0 : body.remaining())];
    out.getBytes(0, bytes, 0, head);
    if (body != null) {
      body.get(body.position(), bytes, head, body.remaining());
    }
    return new Envelope(bytes);
  }

  private static int reportOptions(Map<String, ? extends @Nullable Object> properties) {
    int options = 0;
    for (String name : PropertyNames.REPORTS) {
      if (properties.get(name) instanceof Number option) {
        options |= option.intValue();
      }
    }
    return options;
  }

  /** Takes over bytes that {@link #encode} made. Untrusted bytes need {@link #verify}. */
  public static Envelope wrap(byte[] bytes) {
    return new Envelope(bytes);
  }

  /** Moves the expiration and delivery time, where set. Nobody else may have the message yet. */
  public void shiftDeadlines(long byMs) {
    shift(EXPIRATION, expiration(), byMs);
    shift(DELIVERY_TIME, deliveryTime(), byMs);
  }

  private void shift(int offset, long timeMs, long byMs) {
    if (timeMs > 0) {
      ByteBuffer.wrap(bytes)
          .putLong(offset, Math.max(1, timeMs + Math.min(byMs, Long.MAX_VALUE - timeMs)));
    }
  }

  /**
   * Checks that every part but the body can be read.
   *
   * @throws IllegalArgumentException if not
   */
  public void verify() {
    try {
      ByteBuf in = from(BODY_TYPE);
      Fields.readChoice(in, BODY_TYPES);
      skipOptionalText(in.readerIndex(NAMES));
      Address.skip(in);
      Fields.skip(in);
      if (in.readBoolean()) {
        Address.skip(in);
      }
      skipOptionalText(in);
      Fields.skip(in);
      boolean propertiesInPlace = in.readerIndex() == in.getInt(PROPERTIES_OFFSET);
      Values.skipMap(in);
      if (bytes[0] != VERSION
          || priority() < 0
          || priority() > Descriptor.MAX_PRIORITY
          || !propertiesInPlace
          || in.readerIndex() != in.getInt(BODY_OFFSET)) {
        throw new IllegalArgumentException("a message has a malformed descriptor");
      }
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a message is cut short or malformed", e);
    }
  }

  private static void skipOptionalText(ByteBuf in) {
    if (in.readBoolean()) {
      Fields.skip(in);
    }
  }

  /** The encoded form, which the caller must not change. */
  public byte[] bytes() {
    return bytes;
  }

  /** A copy of the encoded descriptor, which is enough to place the message on a queue. */
  public byte[] head() {
    return Arrays.copyOf(bytes, fixed().getInt(PROPERTIES_OFFSET));
  }

  /** The {@link #head} of the encoded message in a buffer, which is not consumed. */
  public static Envelope headOf(ByteBuffer encoded) {
    int length = encoded.getInt(encoded.position() + PROPERTIES_OFFSET);
    byte[] head = new byte[Math.min(length, encoded.remaining())];
    encoded.get(encoded.position(), head);
    return new Envelope(head);
  }

  public int size() {
    return bytes.length;
  }

  /** The size of its descriptor and properties together. */
  public int bodyOffset() {
    return fixed().getInt(BODY_OFFSET);
  }

  /** What counts against a length limit: the body, and the properties if there are any. */
  public int length() {
    return bytes.length - fixed().getInt(PROPERTIES_OFFSET) - 1;
  }

  public boolean persistent() {
    return (bytes[FLAGS] & PERSISTENT) != 0;
  }

  /** Whether it has the property {@link PropertyNames#GROUP_ID}. */
  public boolean grouped() {
    return (bytes[FLAGS] & GROUPED) != 0;
  }

  /**
   * Whether it may have a duplicate key, or a property that gives orders to another broker. One
   * pass over the names spares all other messages the search for each of those.
   */
  public boolean mayGiveOrders() {
    int offset = fixed().getInt(PROPERTIES_OFFSET);
    return bytes[offset] != 0 && Values.hasNameFrom(from(offset), ORDER_PREFIXES);
  }

  /** Whether it is being moved or sent on, so that its duplicate key is not checked again. */
  public boolean isKeySpent() {
    return (bytes[FLAGS] & KEY_SPENT) != 0;
  }

  /** Marks its duplicate key, if it has one, as spent. Nobody else may have the message yet. */
  public void spendKey() {
    if (mayGiveOrders()) {
      bytes[FLAGS] = (byte) (bytes[FLAGS] | KEY_SPENT);
    }
  }

  public BodyType bodyType() {
    return BODY_TYPES.get(bytes[BODY_TYPE]);
  }

  public int priority() {
    return bytes[PRIORITY];
  }

  public long expiration() {
    return fixed().getLong(EXPIRATION);
  }

  public long deliveryTime() {
    return fixed().getLong(DELIVERY_TIME);
  }

  /** The sum of its {@link PropertyNames#REPORTS}. */
  public int reportOptions() {
    return fixed().getInt(REPORT);
  }

  public MessageId id() {
    ByteBuffer in = fixed();
    return new MessageId(
        in.getLong(ID), in.getLong(ID + Long.BYTES), in.getLong(ID + 2 * Long.BYTES));
  }

  /** The hash of its correlation id, as {@link #hashOf} gives it; zero if it has none. */
  public int correlationHash() {
    if (bytes[NAMES] == 0) {
      return 0;
    }
    ByteBuf in = from(NAMES + 1);
    int length = Fields.readLength(in);
    return HexIds.mayVary(bytes, in.readerIndex(), length)
        ? hashOf(Fields.readText(from(NAMES + 1)))
        : ByteBufUtil.hashCode(in.readSlice(length));
  }

  /** A hash that is never zero, and the same for every spelling of a binary id. */
  public static int hashOf(String correlationId) {
    return ByteBufUtil.hashCode(
        Unpooled.wrappedBuffer(Utf8.encode(HexIds.canonical(correlationId))));
  }

  /** Whether another message has the same destination, user and reply-to, by their bytes alone. */
  public boolean hasRoute(byte[] route) {
    ByteBuf in = from(NAMES);
    skipOptionalText(in);
    int start = in.readerIndex();
    return start + route.length <= bytes.length
        && Arrays.equals(bytes, start, start + route.length, route, 0, route.length);
  }

  /** Its destination, user and reply-to, to compare through {@link #hasRoute}. */
  public byte[] route() {
    ByteBuf in = from(NAMES);
    skipOptionalText(in);
    int start = in.readerIndex();
    Address.skip(in);
    Fields.skip(in);
    if (in.readBoolean()) {
      Address.skip(in);
    }
    return Arrays.copyOfRange(bytes, start, in.readerIndex());
  }

  public Descriptor descriptor() {
    ByteBuf in = from(NAMES);
    String correlationId = Fields.readOptional(in, Fields::readText);
    Address destination = Address.read(in);
    String user = Fields.readText(in);
    return new Descriptor(
        id(),
        bodyType(),
        persistent(),
        priority(),
        in.getLong(TIMESTAMP),
        expiration(),
        deliveryTime(),
        destination,
        Fields.readOptional(in, Address::read),
        correlationId,
        Fields.readOptional(in, Fields::readText),
        user,
        Fields.readText(in),
        in.getUnsignedByte(HOPS));
  }

  /** A copy of its properties, in the sender's order. */
  public Map<String, @Nullable Object> properties() {
    return Values.readMap(from(fixed().getInt(PROPERTIES_OFFSET)));
  }

  public @Nullable Object property(String name) {
    return Values.find(from(fixed().getInt(PROPERTIES_OFFSET)), name);
  }

  /** A view of the body, from its position to its limit, which the caller must not write to. */
  public @Nullable ByteBuffer body() {
    return (bytes[FLAGS] & HAS_BODY) == 0 ? null : fixed().position(fixed().getInt(BODY_OFFSET));
  }

  /** The same properties and body under another descriptor. */
  public Envelope with(Descriptor descriptor) {
    byte[] head = encode(descriptor, Map.of(), null).head();
    int from = fixed().getInt(PROPERTIES_OFFSET);
    byte[] copy = Arrays.copyOf(head, head.length + bytes.length - from);
    System.arraycopy(bytes, from, copy, head.length, bytes.length - from);
    copy[FLAGS] = (byte) (head[FLAGS] | (bytes[FLAGS] & (GROUPED | HAS_BODY | KEY_SPENT)));
    ByteBuffer.wrap(copy)
        .putInt(REPORT, reportOptions())
        .putInt(BODY_OFFSET, bodyOffset() - from + head.length);
    return new Envelope(copy);
  }

  private ByteBuffer fixed() {
    return ByteBuffer.wrap(bytes);
  }

  private ByteBuf from(int offset) {
    return Unpooled.wrappedBuffer(bytes).readerIndex(offset);
  }

  @Override
  public String toString() {
    return "message " + id() + " of " + bytes.length + " bytes";
  }
}
