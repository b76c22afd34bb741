package io.postern.replication.peer;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The secret that a group's replicas share. It is never sent. */
public final class ReplicaKey {
  private static final int MIN_BYTES = 32;
  private static final int MAX_FILE_BYTES = 4096;
  private static final String MAC = "HmacSHA256";

  private final SecretKeySpec secret;

  private ReplicaKey(byte[] secret) {
    this.secret = new SecretKeySpec(secret, MAC);
  }

  /** Reads a key file, less any byte order mark and the white space around the key. */
  public static ReplicaKey read(Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_FILE_BYTES + 1);
    } catch (IOException e) {
      String cause = e instanceof NoSuchFileException ? "there is no such file" : e.toString();
      throw new IOException("Cannot read the replica key %s: %s.".formatted(file, cause), e);
    }
    byte[] secret = withoutEncoding(bytes).strip().getBytes(StandardCharsets.ISO_8859_1);
    if (secret.length < MIN_BYTES || bytes.length > MAX_FILE_BYTES) {
      throw new IOException(
          "The replica key in %s is too %s: it must have %s to %s characters. Make one with: openssl rand -base64 32"
              .formatted(
                  file, secret.length < MIN_BYTES ? "short" : "long", MIN_BYTES, MAX_FILE_BYTES));
    }
    return new ReplicaKey(secret);
  }

  /** One character for each byte of the key. Windows PowerShell saves text as UTF-16. */
  private static String withoutEncoding(byte[] bytes) {
    String raw = new String(bytes, StandardCharsets.ISO_8859_1);
    if (raw.startsWith("\377\376") || raw.startsWith("\376\377")) {
      byte[] utf8 = new String(bytes, StandardCharsets.UTF_16).getBytes(StandardCharsets.UTF_8);
      return new String(utf8, StandardCharsets.ISO_8859_1);
    }
    return raw.startsWith("\357\273\277") ? raw.substring(3) : raw;
  }

  /** A secret that shows its holder to have the key. It does not give the key away. */
  public String adminToken() {
    try {
      return HexFormat.of().formatHex(sign("admin token".getBytes(StandardCharsets.US_ASCII)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java runtime has " + MAC + ".", e);
    }
  }

  /** What only a holder of the key can compute from these parts. */
  byte[] sign(byte[]... parts) throws GeneralSecurityException {
    Mac mac = Mac.getInstance(MAC);
    mac.init(secret);
    for (byte[] part : parts) {
      mac.update(ByteBuffer.allocate(Integer.BYTES).putInt(part.length).array());
      mac.update(part);
    }
    return mac.doFinal();
  }
}
