package io.postern.amqp.message;

/** The byte that begins each encoded value (AMQP 1.0, section 1.6). */
final class FormatCode {
  static final int DESCRIBED = 0x00;
  static final int NULL = 0x40;
  static final int TRUE = 0x41;
  static final int FALSE = 0x42;
  static final int UINT0 = 0x43;
  static final int ULONG0 = 0x44;
  static final int LIST0 = 0x45;
  static final int UBYTE = 0x50;
  static final int BYTE = 0x51;
  static final int SMALL_UINT = 0x52;
  static final int SMALL_ULONG = 0x53;
  static final int SMALL_INT = 0x54;
  static final int SMALL_LONG = 0x55;
  static final int BOOLEAN = 0x56;
  static final int USHORT = 0x60;
  static final int SHORT = 0x61;
  static final int UINT = 0x70;
  static final int INT = 0x71;
  static final int FLOAT = 0x72;
  static final int CHAR = 0x73;
  static final int DECIMAL32 = 0x74;
  static final int ULONG = 0x80;
  static final int LONG = 0x81;
  static final int DOUBLE = 0x82;
  static final int TIMESTAMP = 0x83;
  static final int DECIMAL64 = 0x84;
  static final int DECIMAL128 = 0x94;
  static final int UUID = 0x98;
  static final int BINARY8 = 0xa0;
  static final int STRING8 = 0xa1;
  static final int SYMBOL8 = 0xa3;
  static final int BINARY = 0xb0;
  static final int STRING = 0xb1;
  static final int SYMBOL = 0xb3;
  static final int LIST8 = 0xc0;
  static final int MAP8 = 0xc1;
  static final int LIST = 0xd0;
  static final int MAP = 0xd1;
  static final int ARRAY8 = 0xe0;
  static final int ARRAY = 0xf0;

  /** The bit by which a code with a four-byte size differs from its one-byte form. */
  static final int WIDE = 0x10;

  private FormatCode() {}

  /** The code of a type's widest encoding, which stands for the type. */
  static int typeOf(int code) {
    return switch (code) {
      case TRUE, FALSE -> BOOLEAN;
      case UINT0, SMALL_UINT -> UINT;
      case ULONG0, SMALL_ULONG -> ULONG;
      case SMALL_INT -> INT;
      case SMALL_LONG -> LONG;
      case LIST0 -> LIST;
      case BINARY8, STRING8, SYMBOL8, LIST8, MAP8, ARRAY8 -> code | WIDE;
      default -> code;
    };
  }

  /** How many bytes follow a code, or -1 if it has no fixed width. */
  static int fixedWidth(int code) {
    return switch (code) {
      case NULL, TRUE, FALSE, UINT0, ULONG0, LIST0 -> 0;
      case UBYTE, BYTE, SMALL_UINT, SMALL_ULONG, SMALL_INT, SMALL_LONG, BOOLEAN -> 1;
      case USHORT, SHORT -> 2;
      case UINT, INT, FLOAT, CHAR, DECIMAL32 -> 4;
      case ULONG, LONG, DOUBLE, TIMESTAMP, DECIMAL64 -> 8;
      case DECIMAL128, UUID -> 16;
      default -> -1;
    };
  }
}
