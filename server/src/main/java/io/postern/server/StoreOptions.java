package io.postern.server;

import io.postern.manager.QueueManager;
import io.postern.server.text.NativeText;
import io.postern.transport.PasswordFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The key store and the trust store. Their passwords are never arguments, which any user can list.
 */
final class StoreOptions {
  private static final String KEY_PASSWORD = "POSTERN_KEY_STORE_PASSWORD";
  private static final String TRUST_PASSWORD = "POSTERN_TRUST_STORE_PASSWORD";
  private static final String KEY_PASSWORD_FILE = "--key-store-password-file";
  private static final String TRUST_PASSWORD_FILE = "--trust-store-password-file";

  @Option(
      names = "--key-store",
      paramLabel = "FILE",
      description =
          "For TLS: its own key and certificate. The password is in " + KEY_PASSWORD + ".")
  private @Nullable Path keyStore;

  @Option(
      names = "--private-key",
      paramLabel = "FILE",
      description = "The private key, if the key store is PEM and has only certificates.")
  private @Nullable Path privateKey;

  @Option(
      names = KEY_PASSWORD_FILE,
      paramLabel = "FILE",
      description = "Holds the key store's password.")
  private @Nullable Path keyPasswordFile;

  @Option(
      names = "--trust-store",
      paramLabel = "FILE",
      description =
          "For TLS: the CA certificates to trust. The password is in " + TRUST_PASSWORD + ".")
  private @Nullable Path trustStore;

  @Option(
      names = TRUST_PASSWORD_FILE,
      paramLabel = "FILE",
      description = "Holds the trust store's password.")
  private @Nullable Path trustPasswordFile;

  void applyTo(QueueManager.Builder builder) {
    if (keyStore != null) {
      builder.keyStore(keyStore, keyPassword());
    }
    if (privateKey != null) {
      builder.privateKey(privateKey);
    }
    if (trustStore != null) {
      builder.trustStore(trustStore, trustPassword());
    }
  }

  /** The same, as the options of a client's URL. */
  Map<String, String> asUrlOptions() {
    Map<String, String> options = new TreeMap<>();
    if (keyStore != null) {
      options.put("keyStore", keyStore.toString());
      options.put("keyStorePassword", keyPassword());
    }
    if (privateKey != null) {
      options.put("privateKey", privateKey.toString());
    }
    if (trustStore != null) {
      options.put("trustStore", trustStore.toString());
      options.put("trustStorePassword", trustPassword());
    }
    return options;
  }

  private String keyPassword() {
    return keyPasswordFile == null
        ? variable(KEY_PASSWORD)
        : PasswordFile.read(KEY_PASSWORD_FILE, keyPasswordFile);
  }

  private String trustPassword() {
    return trustPasswordFile == null
        ? variable(TRUST_PASSWORD)
        : PasswordFile.read(TRUST_PASSWORD_FILE, trustPasswordFile);
  }

  private static String variable(String name) {
    return Objects.requireNonNullElse(NativeText.variable(name), "");
  }
}
