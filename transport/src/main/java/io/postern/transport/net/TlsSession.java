package io.postern.transport.net;

import java.security.cert.X509Certificate;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/**
 * What a handshake agreed.
 *
 * @param subject the name in the peer's verified certificate; empty if it showed none
 * @param issuer who signed that certificate
 */
public record TlsSession(String protocol, String suite, String subject, String issuer) {
  static TlsSession of(SSLSession session) {
    try {
      X509Certificate peer = (X509Certificate) session.getPeerCertificates()[0];
      return new TlsSession(
          session.getProtocol(),
          session.getCipherSuite(),
          peer.getSubjectX500Principal().getName(),
          peer.getIssuerX500Principal().getName());
    } catch (SSLPeerUnverifiedException noCertificate) {
      return new TlsSession(session.getProtocol(), session.getCipherSuite(), "", "");
    }
  }

  public boolean hasCertificate() {
    return !subject.isEmpty();
  }
}
