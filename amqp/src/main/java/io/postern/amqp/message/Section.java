package io.postern.amqp.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** The kinds of section in a message (AMQP 1.0, section 3.2). */
enum Section {
  HEADER(0x70, "header", "list", FormatCode.LIST),
  DELIVERY_ANNOTATIONS(0x71, "delivery-annotations", "map", FormatCode.MAP),
  MESSAGE_ANNOTATIONS(0x72, "message-annotations", "map", FormatCode.MAP),
  PROPERTIES(0x73, "properties", "list", FormatCode.LIST),
  APPLICATION_PROPERTIES(0x74, "application-properties", "map", FormatCode.MAP),
  DATA(0x75, "data", "binary", FormatCode.BINARY),
  SEQUENCE(0x76, "amqp-sequence", "list", FormatCode.LIST),
  VALUE(0x77, "amqp-value", "*", FormatCode.NULL),
  FOOTER(0x78, "footer", "map", FormatCode.MAP);

  private static final List<Section> ALL = List.of(values());

  private final int code;
  private final String label;
  private final String typeName;
  private final int type;

  Section(int code, String label, String typeName, int type) {
    this.code = code;
    this.label = label;
    this.typeName = typeName;
    this.type = type;
  }

  /** The kind of a section, whose descriptor is a number or else a name. */
  static Section of(Value section) {
    if (section.type() == FormatCode.DESCRIBED) {
      Value descriptor = section.descriptor();
      long number = descriptor.type() == FormatCode.ULONG ? descriptor.number() : 0;
      for (Section kind : ALL) {
        if (number == kind.code || (descriptor.isText() && descriptor.isText(kind.symbol()))) {
          return kind;
        }
      }
    }
    throw Validator.malformed("the value at byte %s is not a section".formatted(section.start()));
  }

  private byte[] symbol() {
    return ("amqp:" + label + ":" + typeName).getBytes(UTF_8);
  }

  boolean isBody() {
    return this == DATA || this == SEQUENCE || this == VALUE;
  }

  /** Returns what a section of this kind holds, unless it is of the wrong type. */
  Value checked(Value content) {
    if (this != VALUE && !content.isNull() && content.type() != type) {
      throw Validator.malformed("its %s section is not a %s".formatted(label, typeName));
    }
    return content;
  }

  /** Writes the descriptor, which the content must follow. */
  ByteBuf begin(ByteBuf out) {
    return out.writeByte(FormatCode.DESCRIBED).writeByte(FormatCode.SMALL_ULONG).writeByte(code);
  }

  /** Writes a section as it arrived, unless it was left out. */
  void copy(ByteBuf out, Value content) {
    if (!content.isNull()) {
      content.copyTo(begin(out));
    }
  }

  @Override
  public String toString() {
    return label;
  }
}
