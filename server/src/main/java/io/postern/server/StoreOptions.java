package io.postern.server;

import io.postern.manager.QueueManager;
import io.postern.server.text.NativeText;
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

  @Option(
      names = "--key-store",
      paramLabel = "FILE",
      description = "For TLS: our own key and certificate. The password is " + KEY_PASSWORD + ".")
  private @Nullable Path keyStore;

  @Option(
      names = "--trust-store",
      paramLabel = "FILE",
      description = "For TLS: the signers that we trust. The password is " + TRUST_PASSWORD + ".")
  private @Nullable Path trustStore;

  void applyTo(QueueManager.Builder builder) {
    if (keyStore != null) {
      builder.keyStore(keyStore, variable(KEY_PASSWORD));
    }
    if (trustStore != null) {
      builder.trustStore(trustStore, variable(TRUST_PASSWORD));
    }
  }

  /** The same, as the options of a client's URL. */
  Map<String, String> asUrlOptions() {
    Map<String, String> options = new TreeMap<>();
    if (keyStore != null) {
      options.put("keyStore", keyStore.toString());
      options.put("keyStorePassword", variable(KEY_PASSWORD));
    }
    if (trustStore != null) {
      options.put("trustStore", trustStore.toString());
      options.put("trustStorePassword", variable(TRUST_PASSWORD));
    }
    return options;
  }

  private static String variable(String name) {
    return Objects.requireNonNullElse(NativeText.variable(name), "");
  }
}
