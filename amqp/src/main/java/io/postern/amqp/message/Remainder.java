package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Fields;
import java.util.List;

/**
 * What is kept of an AMQP message beside its JMS form, so that it leaves as it came. The layout is
 * in docs/protocol.md.
 *
 * @param priority from 0 to 255
 * @param applicationProperties only those that JMS does not hold exactly
 */
record Remainder(
    int priority,
    BodyForm form,
    ByteBuf notes,
    Value annotations,
    Value properties,
    Value applicationProperties,
    Value footer) {
  private static final int VERSION = 1;
  private static final List<BodyForm> FORMS = List.of(BodyForm.values());

  ByteBuf encode() {
    ByteBuf out = Unpooled.buffer().writeByte(VERSION).writeByte(priority);
    Fields.writeChoice(out, form);
    Fields.writeCount(out, notes.readableBytes());
    out.writeBytes(notes, notes.readerIndex(), notes.readableBytes());
    annotations.copyTo(out);
    properties.copyTo(out);
    applicationProperties.copyTo(out);
    footer.copyTo(out);
    return out;
  }

  /** Reads the rest of a buffer over a whole array, and checks it as it would a client's bytes. */
  static Remainder decode(ByteBuf in) {
    if (in.readByte() != VERSION) {
      throw new IllegalArgumentException("an AMQP remainder has an unknown version");
    }
    int priority = in.readUnsignedByte();
    BodyForm form = Fields.readChoice(in, FORMS);
    ByteBuf notes = in.readSlice(Fields.readLength(in));
    Validator validator = new Validator(in.array());
    return new Remainder(
        priority,
        form,
        notes,
        read(in, validator, Section.MESSAGE_ANNOTATIONS),
        read(in, validator, Section.PROPERTIES),
        read(in, validator, Section.APPLICATION_PROPERTIES),
        read(in, validator, Section.FOOTER));
  }

  private static Value read(ByteBuf in, Validator validator, Section kind) {
    Value content = kind.checked(validator.check(in.readerIndex(), in.writerIndex()));
    in.readerIndex(content.end());
    return content;
  }
}
