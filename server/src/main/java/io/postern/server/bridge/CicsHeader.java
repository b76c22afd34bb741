package io.postern.server.bridge;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** An MQCIH of version 1 or 2. It keeps the fields that it does not use, to return them. */
final class CicsHeader {
  static final String FORMAT_NAME = "MQCICS  ";

  private static final int VERSION = 4;
  private static final int LENGTH = 8;
  private static final int FORMAT = 20;
  private static final int FLAGS = 28;
  private static final int RETURN_CODE = 32;
  private static final int COMPLETION_CODE = 36;
  private static final int REASON = 40;
  private static final int CONTROL = 44;
  private static final int WAIT_INTERVAL = 48;
  private static final int LINK_TYPE = 52;
  private static final int OUTPUT_LENGTH = 56;
  private static final int ABEND_CODE = 88;
  private static final int AUTHENTICATOR = 92;
  private static final int REPLY_FORMAT = 108;
  private static final int TEXT_FIELDS = 84;
  private static final int VERSION_1_BYTES = 164;
  private static final int VERSION_2_BYTES = 180;
  private static final int NAME_BYTES = 8;

  private static final int PASS_EXPIRATION = 1;
  private static final int REPLY_WITHOUT_NULLS = 2;
  private static final int PROGRAM_LINK = 1;
  private static final int FAILED = 2;

  private final ByteBuffer bytes;
  private final MessageEncoding coding;

  private CicsHeader(ByteBuffer bytes, MessageEncoding coding) {
    this.bytes = bytes.order(coding.order());
    this.coding = coding;
  }

  /** The header that a request without one is taken to have. */
  static CicsHeader standard(MessageEncoding coding) {
    CicsHeader header = new CicsHeader(ByteBuffer.allocate(VERSION_2_BYTES), coding);
    header
        .bytes
        .put(0, coding.field("CIH", 4))
        .putInt(VERSION, 2)
        .putInt(LENGTH, VERSION_2_BYTES)
        .put(FORMAT, coding.field("", NAME_BYTES))
        .putInt(CONTROL, UowControl.ONLY.code)
        .putInt(WAIT_INTERVAL, -2)
        .putInt(LINK_TYPE, PROGRAM_LINK)
        .putInt(OUTPUT_LENGTH, -1)
        .put(TEXT_FIELDS, coding.field("", VERSION_1_BYTES - TEXT_FIELDS));
    return header;
  }

  /** Reads the header at the start of a body. */
  static CicsHeader read(byte[] body, MessageEncoding coding) throws Failure {
    if (body.length < VERSION_1_BYTES) {
      throw malformed("is cut short at " + body.length + " bytes. It takes 164 or 180");
    }
    ByteBuffer in = ByteBuffer.wrap(body).order(coding.order());
    if (!coding.text(in, 0, 4).equals("CIH")) {
      throw malformed(
          "does not start with 'CIH ' in %s. Check %s"
              .formatted(coding.charset(), MessageEncoding.CHARSET_PROPERTY));
    }
    int version = in.getInt(VERSION);
    if (version != 1 && version != 2) {
      throw malformed(
          "has Version %s. Give 1 or 2, and check %s"
              .formatted(version, MessageEncoding.ENCODING_PROPERTY));
    }
    int length = version == 1 ? VERSION_1_BYTES : VERSION_2_BYTES;
    if (in.getInt(LENGTH) != length || body.length < length) {
      throw malformed(
          "has StrucLength %s in a body of %s bytes. Version %s takes %s"
              .formatted(in.getInt(LENGTH), body.length, version, length));
    }
    if (in.getInt(LINK_TYPE) != PROGRAM_LINK) {
      throw malformed("has LinkType " + in.getInt(LINK_TYPE) + ". Only 1, a program, is served");
    }
    if (in.getInt(OUTPUT_LENGTH) < -1) {
      throw malformed("has OutputDataLength " + in.getInt(OUTPUT_LENGTH) + ". Give -1 or a length");
    }
    return new CicsHeader(ByteBuffer.wrap(Arrays.copyOf(body, length)), coding);
  }

  private static Failure malformed(String fault) {
    return Failure.bridge(Failure.BAD_HEADER, "The MQCIH " + fault);
  }

  int length() {
    return bytes.capacity();
  }

  UowControl control() throws Failure {
    return UowControl.of(bytes.getInt(CONTROL));
  }

  /** How long to wait for the unit's next request. It cannot be longer than the bridge allows. */
  long waitMs(long longestMs) {
    int asked = bytes.getInt(WAIT_INTERVAL);
    return asked < 0 ? longestMs : Math.min(asked, longestMs);
  }

  /** The length wanted for the reply's data, with the program's name; -1 if as the request's. */
  int outputLength() {
    return bytes.getInt(OUTPUT_LENGTH);
  }

  boolean passesExpiration() {
    return (bytes.getInt(FLAGS) & PASS_EXPIRATION) != 0;
  }

  boolean trimsNulls() {
    return (bytes.getInt(FLAGS) & REPLY_WITHOUT_NULLS) != 0;
  }

  /** The body of a normal reply. */
  @SuppressWarnings("ByteBufferBackingArray") // The buffer is newly allocated.
  byte[] reply(byte[] data) {
    ByteBuffer out = replyWith(data);
    if (!coding.text(bytes, REPLY_FORMAT, NAME_BYTES).isEmpty()) {
      out.put(FORMAT, bytes, REPLY_FORMAT, NAME_BYTES);
    }
    return out.array();
  }

  /** The body of an error reply. */
  byte[] reply(Failure failure) {
    return replyWith(failure.text().getBytes(coding.charset()))
        .put(FORMAT, coding.field("MQSTR", NAME_BYTES))
        .putInt(RETURN_CODE, failure.returnCode)
        .putInt(COMPLETION_CODE, FAILED)
        .putInt(REASON, failure.reason)
        .put(ABEND_CODE, coding.field(failure.abendCode, 4))
        .array();
  }

  private ByteBuffer replyWith(byte[] data) {
    return ByteBuffer.allocate(length() + data.length)
        .order(coding.order())
        .put(0, bytes, 0, length())
        .put(length(), data)
        .putInt(RETURN_CODE, 0)
        .putInt(COMPLETION_CODE, 0)
        .putInt(REASON, 0)
        .put(ABEND_CODE, coding.field("", 4))
        .put(AUTHENTICATOR, coding.field("", NAME_BYTES));
  }
}
