package io.postern.server.messages;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.postern.transport.Plural;
import io.postern.transport.message.Envelope;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The format of an export, which docs/messages.md describes: a header, a record for each message,
 * and an end mark. Each part has a checksum, and a record's covers its number too, so a file that
 * is cut, damaged or spliced does not read as a good one.
 */
public final class ExportFile {
  private static final byte[] MAGIC = "PSTNMSGS".getBytes(US_ASCII);
  private static final int VERSION = 1;
  private static final int END = 0;

  /** A file stream copies each transfer to a native buffer of its size. */
  private static final int TRANSFER_BYTES = 64 * 1024;

  private ExportFile() {}

  private static int checksum(long number, byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    crc.update(bytes);
    return (int) crc.getValue();
  }

  private static int checksum(long number, int length) {
    return checksum(number, ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
  }

  private static int checksum(UUID id) {
    return checksum(
        0,
        ByteBuffer.allocate(2 * Long.BYTES)
            .putLong(id.getMostSignificantBits())
            .putLong(id.getLeastSignificantBits())
            .array());
  }

  /** Writes an export to a stream, which the caller closes. */
  static final class Writer {
    private final DataOutputStream out;
    private long count;

    Writer(OutputStream stream, UUID id) throws IOException {
      out = new DataOutputStream(new BufferedOutputStream(stream, TRANSFER_BYTES));
      out.write(MAGIC);
      out.writeInt(VERSION);
      out.writeLong(id.getMostSignificantBits());
      out.writeLong(id.getLeastSignificantBits());
      out.writeInt(checksum(id));
    }

    long count() {
      return count;
    }

    void write(Envelope message) throws IOException {
      byte[] bytes = message.bytes();
      writeLength(bytes.length);
      for (int at = 0; at < bytes.length; at += TRANSFER_BYTES) {
        out.write(bytes, at, Math.min(TRANSFER_BYTES, bytes.length - at));
      }
      out.writeInt(checksum(++count, bytes));
    }

    void finish() throws IOException {
      writeLength(END);
      out.flush();
    }

    private void writeLength(int length) throws IOException {
      out.writeInt(length);
      out.writeInt(checksum(count + 1, length));
    }
  }

  /** A file that is not a whole export. Its message says how, after the file's name. */
  public static final class BadFileException extends IOException {
    private static final long serialVersionUID = 1;

    BadFileException(String message) {
      super(message);
    }
  }

  /** Reads an export from a stream, which the caller closes. */
  static final class Reader {
    private final DataInputStream in;
    private final String name;
    private final UUID id;
    private long count;

    /** Reads the header. Errors call the file by {@code name}. */
    Reader(InputStream stream, String name) throws IOException {
      this.name = name;
      in = new DataInputStream(new BufferedInputStream(stream, TRANSFER_BYTES));
      if (!Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
        throw bad("is not a file that postern export wrote. If it is an archive, unpack it");
      }
      try {
        int version = in.readInt();
        if (version != VERSION) {
          throw bad(
              "has format %s, and this release reads %s. It is damaged, or from a newer release"
                  .formatted(version, VERSION));
        }
        id = new UUID(in.readLong(), in.readLong());
        if (in.readInt() != checksum(id)) {
          throw bad("is damaged in its header");
        }
      } catch (EOFException e) {
        throw bad("is cut short in its header");
      }
    }

    UUID id() {
      return id;
    }

    /** How many messages have been read. */
    long count() {
      return count;
    }

    /** The next message, or null at the end mark. */
    @Nullable Envelope next() throws IOException {
      try {
        int length = in.readInt();
        if (in.readInt() != checksum(count + 1, length)
            || length < 0
            || length > Envelope.MAX_ENCODED_LENGTH) {
          throw damaged();
        }
        if (length != END) {
          return readMessage(length);
        }
        if (in.read() >= 0) {
          throw bad("is damaged: more follows its end");
        }
        return null;
      } catch (EOFException e) {
        throw bad("is cut short after %s".formatted(Plural.of(count, "message")));
      }
    }

    private Envelope readMessage(int length) throws IOException {
      if (!MessageOperations.fitsHeap(length, 1)) {
        throw bad(
            "has a message of %s bytes, which does not fit in this heap. Raise -Xmx in POSTERN_OPTS"
                .formatted(length));
      }
      byte[] bytes = new byte[length];
      for (int at = 0; at < length; at += TRANSFER_BYTES) {
        in.readFully(bytes, at, Math.min(TRANSFER_BYTES, length - at));
      }
      if (in.readInt() != checksum(count + 1, bytes)) {
        throw damaged();
      }
      Envelope message = Envelope.wrap(bytes);
      try {
        message.verify();
      } catch (IllegalArgumentException malformed) {
        throw damaged();
      }
      count++;
      return message;
    }

    private BadFileException damaged() {
      return bad(
          "is damaged after %s. Copy it again, as binary and not as text"
              .formatted(Plural.of(count, "message")));
    }

    private BadFileException bad(String problem) {
      return new BadFileException(name + " " + problem);
    }
  }
}
