package io.postern.transport.net;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.List;

/**
 * The PEM, PKCS #12 or JKS files of one end of TLS, with their passwords. What is not set is empty.
 *
 * @param keyStore holds this end's certificate, its chain and its private key
 * @param trustStore holds the certificates that this end accepts as signers
 * @param privateKey holds the private key, if the key store is PEM and lacks it
 */
public record KeyStores(
    String keyStore,
    String keyStorePassword,
    String trustStore,
    String trustStorePassword,
    String privateKey) {
  public static final KeyStores NONE = new KeyStores("", "", "", "");

  /** Where no private key has a file of its own. */
  public KeyStores(
      String keyStore, String keyStorePassword, String trustStore, String trustStorePassword) {
    this(keyStore, keyStorePassword, trustStore, trustStorePassword, "");
  }

  public KeyStores withKeyStore(String file, String password) {
    return new KeyStores(file, password, trustStore, trustStorePassword, privateKey);
  }

  public KeyStores withTrustStore(String file, String password) {
    return new KeyStores(keyStore, keyStorePassword, file, password, privateKey);
  }

  public KeyStores withPrivateKey(String file) {
    return new KeyStores(keyStore, keyStorePassword, trustStore, trustStorePassword, file);
  }

  /** Reads the key store, which has at least one key. */
  KeyStore readKeys() throws GeneralSecurityException {
    PemFile pem = read(keyStore, PemFile::new);
    if (!pem.isEmpty()) {
      List<Certificate> chain = read(keyStore, file -> pem.certificates());
      KeyStore store = inMemory();
      store.setKeyEntry(
          "own",
          read(
              privateKey.isEmpty() ? keyStore : privateKey,
              file -> new PemFile(file).privateKey(chain.get(0).getPublicKey(), keyStorePassword)),
          keyStorePassword.toCharArray(),
          chain.toArray(Certificate[]::new));
      return store;
    }
    if (!privateKey.isEmpty()) {
      throw unusable(keyStore, "it is not PEM, so it takes no private key from another file");
    }
    KeyStore store = read(keyStore, file -> open(file, keyStorePassword));
    for (String alias : Collections.list(store.aliases())) {
      if (store.isKeyEntry(alias)) {
        return store;
      }
    }
    throw unusable(keyStore, "it holds no private key");
  }

  /** Reads the trust store, which has at least one certificate. */
  KeyStore readSigners() throws GeneralSecurityException {
    PemFile pem = read(trustStore, PemFile::new);
    if (pem.isEmpty()) {
      KeyStore store = read(trustStore, file -> open(file, trustStorePassword));
      if (store.size() == 0) {
        throw unusable(trustStore, "it shows no certificate. Give its password");
      }
      return store;
    }
    KeyStore store = inMemory();
    for (Certificate signer : read(trustStore, file -> pem.certificates())) {
      store.setCertificateEntry("signer-" + store.size(), signer);
    }
    return store;
  }

  private static KeyStore open(Path file, String password) throws KeyStoreException {
    try {
      return KeyStore.getInstance(
          file.toFile(), password.isEmpty() ? null : password.toCharArray());
    } catch (IOException | GeneralSecurityException e) {
      throw new KeyStoreException(
          e.getMessage() + ". Give a PEM, PKCS #12 or JKS file, and its password", e);
    }
  }

  /** Unlike PKCS #12, JKS spends no time on encrypting a key that is never written. */
  private static KeyStore inMemory() throws GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    try {
      store.load(null, null);
    } catch (IOException e) {
      throw new KeyStoreException(e);
    }
    return store;
  }

  private interface Reading<T> {
    T from(Path file) throws IOException, GeneralSecurityException;
  }

  private static <T> T read(String file, Reading<T> reading) {
    try {
      return reading.from(Path.of(file));
    } catch (FileSystemException e) {
      throw unusable(file, "it does not exist, or is not open to this user");
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unusable(file, String.valueOf(e.getMessage()));
    }
  }

  static Refusal unusable(String file, String cause) {
    return Reason.KEY_REPOSITORY_ERROR.because("Cannot use %s: %s".formatted(file, cause));
  }

  @Override
  public String toString() {
    return "key store '" + keyStore + "' and trust store '" + trustStore + "'";
  }
}
