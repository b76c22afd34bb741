package io.postern.replication.peer;

import static io.postern.transport.net.Der.SEQUENCE;
import static io.postern.transport.net.Der.der;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;

/**
 * TLS 1.3 with no certificates to manage. The acceptor shows one that its process made up, and the
 * dialer takes any. Trust comes from {@link KeyProof}, which covers that certificate: a relay that
 * ends TLS must show its own, and then neither proof fits.
 */
final class PeerTls {
  private static final String PROTOCOL = "TLSv1.3";

  private static final byte[] ECDSA_WITH_SHA256 =
      HexFormat.of().parseHex("300a06082a8648ce3d040302");

  /** CN=replica. */
  private static final byte[] NAME =
      HexFormat.of().parseHex("30123110300e06035504030c077265706c696361");

  private static final SslContext DIALER;
  private static final SslContext ACCEPTOR;

  static {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      KeyPair keys = generator.generateKeyPair();
      ACCEPTOR = build(SslContextBuilder.forServer(keys.getPrivate(), selfSigned(keys)));
      DIALER =
          build(
              SslContextBuilder.forClient()
                  .trustManager(InsecureTrustManagerFactory.INSTANCE)
                  .endpointIdentificationAlgorithm(null));
    } catch (GeneralSecurityException | SSLException e) {
      throw new IllegalStateException("This Java runtime cannot do TLS 1.3 with an EC key.", e);
    }
  }

  private PeerTls() {}

  static SslHandler handler(boolean dialed, ByteBufAllocator buffers) {
    return (dialed ? DIALER : ACCEPTOR).newHandler(buffers);
  }

  /** The acceptor's certificate as this end sees it. */
  static byte[] certificate(SslHandler tls) throws GeneralSecurityException, SSLException {
    SSLSession session = tls.engine().getSession();
    boolean dialed = tls.engine().getUseClientMode();
    return (dialed ? session.getPeerCertificates() : session.getLocalCertificates())
        [0].getEncoded();
  }

  private static SslContext build(SslContextBuilder builder) throws SSLException {
    return builder.sslProvider(SslProvider.JDK).protocols(PROTOCOL).build();
  }

  /** The least that X.509 allows (RFC 5280, section 4.1). Java has no public API to make one. */
  private static X509Certificate selfSigned(KeyPair keys) throws GeneralSecurityException {
    byte[] serial = der(0x02, new byte[] {1});
    byte[] validity = der(SEQUENCE, time("20000101000000Z"), time("99991231235959Z"));
    byte[] content =
        der(
            SEQUENCE,
            serial,
            ECDSA_WITH_SHA256,
            NAME,
            validity,
            NAME,
            keys.getPublic().getEncoded());
    Signature signer = Signature.getInstance("SHA256withECDSA");
    signer.initSign(keys.getPrivate());
    signer.update(content);
    byte[] whole = der(SEQUENCE, content, ECDSA_WITH_SHA256, der(0x03, new byte[1], signer.sign()));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(whole));
  }

  private static byte[] time(String text) {
    return der(0x18, text.getBytes(StandardCharsets.US_ASCII));
  }
}
