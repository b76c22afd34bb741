package io.postern.transport.net;

import io.postern.transport.Reason;
import io.postern.transport.net.CertificateExpiry.Store;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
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
 * What the stores held when they were read.
 *
 * @param anonymous trusts the same signers as {@code context}, and shows no certificate
 * @param hostNames the host names and IP addresses in the certificates of this end's own keys
 */
record LoadedKeys(
    SSLContext context,
    SSLContext anonymous,
    List<String> hostNames,
    List<CertificateExpiry> expiries) {
  /** The tags of dNSName and iPAddress, in RFC 5280, 4.2.1.6. */
  private static final Set<Object> HOST_NAME_TYPES = Set.of(2, 7);

  /** Reads the files. With none, the JVM's own settings apply. */
  static LoadedKeys from(KeyStores stores) {
    if (stores.keyStore().isEmpty() && !stores.privateKey().isEmpty()) {
      throw KeyStores.unusable(stores.privateKey(), "give its certificate as the key store");
    }
    try {
      List<String> hostNames = new ArrayList<>();
      List<CertificateExpiry> expiries = new ArrayList<>();
      TrustManager[] signers = stores.trustStore().isEmpty() ? null : signers(stores, expiries);
      SSLContext anonymous = SSLContext.getInstance("TLS");
      anonymous.init(null, signers, null);
      SSLContext context;
      if (stores.keyStore().isEmpty()) {
        context = signers == null ? SSLContext.getDefault() : anonymous;
      } else {
        context = SSLContext.getInstance("TLS");
        context.init(keys(stores, hostNames, expiries), signers, null);
      }
      return new LoadedKeys(
          context, anonymous, List.copyOf(hostNames), CertificateExpiry.latestOfEach(expiries));
    } catch (GeneralSecurityException e) {
      throw Reason.KEY_REPOSITORY_ERROR.because(
          "Cannot set up TLS with " + stores + ": " + e.getMessage());
    }
  }

  private static KeyManager[] keys(
      KeyStores stores, List<String> hostNames, List<CertificateExpiry> expiries)
      throws GeneralSecurityException {
    KeyStore store = stores.readKeys();
    for (String alias : Collections.list(store.aliases())) {
      if (store.isKeyEntry(alias) && store.getCertificate(alias) instanceof X509Certificate own) {
        if (own.getSubjectAlternativeNames() != null) {
          own.getSubjectAlternativeNames().stream()
              .filter(name -> HOST_NAME_TYPES.contains(name.get(0)))
              .forEach(name -> hostNames.add(name.get(1).toString()));
        }
        for (Certificate link : store.getCertificateChain(alias)) {
          expiries.add(CertificateExpiry.of(Store.KEY, (X509Certificate) link));
        }
      }
    }
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, stores.keyStorePassword().toCharArray());
    return keys.getKeyManagers();
  }

  private static TrustManager[] signers(KeyStores stores, List<CertificateExpiry> expiries)
      throws GeneralSecurityException {
    KeyStore store = stores.readSigners();
    for (String alias : Collections.list(store.aliases())) {
      if (store.getCertificate(alias) instanceof X509Certificate signer) {
        expiries.add(CertificateExpiry.of(Store.TRUST, signer));
      }
    }
    TrustManagerFactory signers = TrustManagerFactory.getInstance("PKIX");
    signers.init(store);
    return signers.getTrustManagers();
  }
}
