package io.postern.transport.net;

import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;

/**
 * What a TLS transport must at least use, named as in SSLCIPH. Nothing older than TLS 1.2 is ever
 * used.
 *
 * @param suite the JDK's name of the one cipher suite that will do; empty if any will
 */
public record CipherSpec(boolean needsTls13, String suite) {
  public static final CipherSpec ANY = new CipherSpec(false, "");
  private static final String TLS_13 = "TLSv1.3";

  /**
   * Reads an alias such as ANY_TLS13, or a suite's name as the JDK or IBM MQ spells it.
   *
   * @throws IllegalArgumentException if this JVM has no such suite
   */
  public static CipherSpec parse(String text) {
    String name = text.strip().toUpperCase(Locale.ROOT);
    if (name.matches("ANY(_TLS1[23](_OR_HIGHER)?)?")) {
      return new CipherSpec(name.contains("13"), "");
    }
    String suite = name.replaceFirst("^(ECDHE_(?:RSA|ECDSA))_", "TLS_$1_WITH_");
    if (!Enabled.SUITES.contains(suite)) {
      throw new IllegalArgumentException(
          "'%.60s' is not a cipher suite that this JVM enables; write ANY_TLS12_OR_HIGHER"
              .formatted(text));
    }
    return new CipherSpec(false, suite);
  }

  /** Listing the suites is slow, so it is done once, and only if a suite is named. */
  private static final class Enabled {
    static final List<String> SUITES = enabledSuites();
  }

  private static List<String> enabledSuites() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[0], null);
      return List.of(context.getDefaultSSLParameters().getCipherSuites());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has TLS", e);
    }
  }

  public boolean accepts(TlsSession session) {
    return (!needsTls13 || session.protocol().equals(TLS_13))
        && (suite.isEmpty() || suite.equals(session.suite()));
  }

  void restrict(SSLEngine engine) {
    engine.setEnabledProtocols(
        needsTls13 ? new String[] {TLS_13} : new String[] {TLS_13, "TLSv1.2"});
    if (!suite.isEmpty()) {
      engine.setEnabledCipherSuites(new String[] {suite});
    }
  }
}
