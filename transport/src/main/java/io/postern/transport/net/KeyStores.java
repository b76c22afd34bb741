package io.postern.transport.net;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/**
 * The PKCS #12 or JKS files of one end of TLS, with their passwords. What is not set is empty.
 *
 * @param keyStore holds this end's private key and certificate
 * @param trustStore holds the certificates that this end accepts as signers
 */
public record KeyStores(
    String keyStore, String keyStorePassword, String trustStore, String trustStorePassword) {
  public static final KeyStores NONE = new KeyStores("", "", "", "");

  /** The tags of dNSName and iPAddress, in RFC 5280, 4.2.1.6. */
  private static final Set<Object> HOST_NAME_TYPES = Set.of(2, 7);

  /** Reads the files. With neither, the JVM's own settings apply. */
  SSLContext load() {
    try {
      if (keyStore.isEmpty() && trustStore.isEmpty()) {
        return SSLContext.getDefault();
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          keyStore.isEmpty() ? null : keys(), trustStore.isEmpty() ? null : signers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw Reason.KEY_REPOSITORY_ERROR.because(
          "Cannot set up TLS with " + this + ": " + e.getMessage());
    }
  }

  private KeyManager[] keys() throws GeneralSecurityException {
    KeyStore store = open(keyStore, keyStorePassword);
    for (String alias : Collections.list(store.aliases())) {
      if (store.isKeyEntry(alias)) {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, keyStorePassword.toCharArray());
        return keys.getKeyManagers();
      }
    }
    throw unusable(keyStore, "it holds no private key");
  }

  /** The host names and IP addresses in the certificates of this end's own keys. */
  List<String> hostNames() {
    KeyStore store = open(keyStore, keyStorePassword);
    List<String> names = new ArrayList<>();
    try {
      for (String alias : Collections.list(store.aliases())) {
        if (store.isKeyEntry(alias)
            && store.getCertificate(alias) instanceof X509Certificate own
            && own.getSubjectAlternativeNames() != null) {
          own.getSubjectAlternativeNames().stream()
              .filter(name -> HOST_NAME_TYPES.contains(name.get(0)))
              .forEach(name -> names.add(name.get(1).toString()));
        }
      }
    } catch (GeneralSecurityException e) {
      throw unusable(keyStore, String.valueOf(e.getMessage()));
    }
    return names;
  }

  private TrustManager[] signers() throws GeneralSecurityException {
    KeyStore store = open(trustStore, trustStorePassword);
    if (store.size() == 0) {
      throw unusable(trustStore, "it shows no certificate");
    }
    TrustManagerFactory signers = TrustManagerFactory.getInstance("PKIX");
    signers.init(store);
    return signers.getTrustManagers();
  }

  private static KeyStore open(String file, String password) {
    try {
      return KeyStore.getInstance(
          Path.of(file).toFile(), password.isEmpty() ? null : password.toCharArray());
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unusable(file, String.valueOf(e.getMessage()));
    }
  }

  private static Refusal unusable(String file, String cause) {
    return Reason.KEY_REPOSITORY_ERROR.because(
        "Cannot use %s: %s. Give a PKCS #12 or JKS file, and its password".formatted(file, cause));
  }

  @Override
  public String toString() {
    return "key store '" + keyStore + "' and trust store '" + trustStore + "'";
  }
}
