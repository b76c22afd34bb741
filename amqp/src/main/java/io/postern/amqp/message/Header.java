package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import io.postern.transport.message.Descriptor;

/**
 * The header section (AMQP 1.0, section 3.2.1), which is written anew for each delivery.
 *
 * @param priority from 0 to 255
 * @param ttlMs zero if it has none
 */
record Header(boolean durable, int priority, long ttlMs) {
  private static final long MAX_TTL_MS = 0xffff_ffffL;

  static Header read(Value list) {
    Value[] fields = list.fields(3);
    Value priority = checked(fields[1], FormatCode.UBYTE, "priority");
    return new Header(
        checked(fields[0], FormatCode.BOOLEAN, "durable").number() != 0,
        priority.isNull() ? Descriptor.DEFAULT_PRIORITY : (int) priority.number(),
        checked(fields[2], FormatCode.UINT, "ttl").number());
  }

  private static Value checked(Value field, int type, String name) {
    if (!field.isNull() && field.type() != type) {
      throw Validator.malformed("its %s has the wrong type".formatted(name));
    }
    return field;
  }

  /** The header of a stored message, with the time that it has left if the field can hold that. */
  static Header of(Descriptor message, int priority, long nowMs) {
    long leftMs = message.expiration() == 0 ? 0 : Math.max(1, message.expiration() - nowMs);
    return new Header(message.persistent(), priority, leftMs > MAX_TTL_MS ? 0 : leftMs);
  }

  /** Takes JMS's delivery count, which is one more than AMQP's. */
  void write(ByteBuf out, int deliveryCount) {
    int list = ValueWriter.begin(Section.HEADER.begin(out), FormatCode.LIST);
    out.writeByte(durable ? FormatCode.TRUE : FormatCode.FALSE);
    ValueWriter.number(out, FormatCode.UBYTE, priority);
    ValueWriter.numberUnlessZero(out, FormatCode.UINT, ttlMs);
    out.writeByte(FormatCode.FALSE); // A browser may have seen it, so it claims no first acquirer.
    ValueWriter.number(out, FormatCode.UINT, Math.max(0, deliveryCount - 1));
    ValueWriter.end(out, list, 5);
  }
}
