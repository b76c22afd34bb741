package io.postern.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Says which segments make up the journal, so that the loss of any is noticed. It lies within one
 * sector and is overwritten in place, which is atomic.
 *
 * @param id random, and fixed for the life of the folder
 * @param newest one less than {@code oldest} when there is no segment
 * @param newestLength the valid record bytes in the newest segment, or {@link #UNSEALED}
 */
record Manifest(long id, int oldest, int newest, int newestLength) {
  static final String FILE = "manifest";
  static final int UNSEALED = -1;

  private static final long MAGIC = 0x0a4e524554534f50L; // "POSTERN\n"
  private static final int VERSION = 1;
  private static final int BYTES = 36;

  static Manifest fresh() {
    return new Manifest(new SecureRandom().nextLong(), 1, 0, 0);
  }

  /** Gives null if the file is absent or blank, as a power cut during the first start leaves it. */
  static @Nullable Manifest read(Path file) throws IOException {
    if (Files.notExists(file)) {
      return null;
    }
    byte[] found = new byte[BYTES];
    try (InputStream in = Files.newInputStream(file)) {
      in.readNBytes(found, 0, BYTES);
    }
    if (Arrays.equals(found, new byte[BYTES])) {
      return null;
    }
    ByteBuffer bytes = EntryFormat.wrap(found);
    if (bytes.getLong() != MAGIC) {
      throw new DamagedJournalException(file, "is not a journal's manifest");
    }
    int version = bytes.getInt();
    if (version > VERSION) {
      throw new IOException(
          "The journal is in a newer format: %s has version %s, and this Postern reads version %s. Use a newer Postern."
              .formatted(file, version, VERSION));
    }
    Manifest manifest =
        new Manifest(bytes.getLong(), bytes.getInt(), bytes.getInt(), bytes.getInt());
    if (!manifest.encode().equals(bytes.clear())) {
      throw new DamagedJournalException(file, "fails its checksum");
    }
    return manifest;
  }

  Manifest withOldest(int segment) {
    return new Manifest(id, segment, newest, newestLength);
  }

  Manifest withNewest(int segment, int length) {
    return new Manifest(id, oldest, segment, length);
  }

  ByteBuffer encode() {
    ByteBuffer bytes = EntryFormat.wrap(new byte[BYTES]).putLong(MAGIC).putInt(VERSION);
    bytes.putLong(id).putInt(oldest).putInt(newest).putInt(newestLength);
    CRC32C crc = new CRC32C();
    crc.update(bytes.duplicate().flip());
    return bytes.putInt((int) crc.getValue()).flip();
  }
}
