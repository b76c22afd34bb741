package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** The keys of one end, and the handshakes that it makes with them. Any thread may call it. */
public final class Tls {
  /** The type of the record that opens every handshake. A frame opens with a zero. */
  private static final byte HANDSHAKE_RECORD = 22;

  /** Signing and checking signatures takes milliseconds, which an event loop cannot spare. */
  private static final Executor HANDSHAKE_EXECUTOR =
      new ThreadPoolExecutor(
          0,
          1,
          100,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("postern-handshake", true));

  private final KeyStores stores;
  private volatile @Nullable LoadedKeys keys;

  /** Reads the stores, and throws a {@link Refusal} if it cannot. */
  public Tls(KeyStores stores) {
    this.stores = stores;
    keys = stores.equals(KeyStores.NONE) ? null : LoadedKeys.from(stores);
  }

  /** Without stores it reads the JVM's own, so an event loop must not call it. */
  private LoadedKeys keys() {
    LoadedKeys loaded = keys;
    return loaded != null ? loaded : LoadedKeys.from(stores);
  }

  /** The certificates that are in use. */
  public List<CertificateExpiry> expiries() {
    return hasStores() ? keys().expiries() : List.of();
  }

  /** A line for each certificate that has expired, or soon will. */
  public List<String> expiryWarnings(Instant now) {
    return expiries().stream().flatMap(one -> one.warning(now).stream()).toList();
  }

  /**
   * The host name that local clients must use for an address, so that it matches the certificate.
   */
  public String nameFor(InetAddress address) {
    InetAddress local = address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address;
    String literal = local.getHostAddress();
    List<String> hostNames = serves() ? keys().hostNames() : List.of();
    if (hostNames.contains(literal)) {
      return literal;
    }
    if (local.isLoopbackAddress() && hostNames.contains("localhost")) {
      return "localhost";
    }
    // No other name leads to a port that is open on loopback alone.
    return address.isLoopbackAddress()
        ? literal
        : hostNames.stream().filter(name -> !name.contains("*")).findFirst().orElse(literal);
  }

  public boolean hasStores() {
    return keys != null;
  }

  /** Whether it has a key of its own, and so can take TLS connections. */
  public boolean serves() {
    return !stores.keyStore().isEmpty();
  }

  /** Reads the stores again for later handshakes. After a {@link Refusal} the old keys stay. */
  public void reload() {
    keys = LoadedKeys.from(stores);
  }

  /** Prepares the client side. It may read files, so an event loop must not call it. */
  public TlsClient client(CipherSpec cipher, boolean verifiesHost) {
    return new TlsClient(keys().context(), cipher, verifiesHost);
  }

  /** The same, for a library that opens sockets of its own. */
  public SSLSocketFactory socketFactory(boolean showsCertificate) {
    return (showsCertificate ? keys().context() : keys().anonymous()).getSocketFactory();
  }

  /** The client side of a TLS handshake. */
  public record TlsClient(SSLContext context, CipherSpec cipher, boolean verifiesHost) {
    SslHandler handler(InetSocketAddress peer, int timeoutMs) {
      SSLEngine engine = context.createSSLEngine(peer.getHostString(), peer.getPort());
      engine.setUseClientMode(true);
      cipher.restrict(engine);
      SSLParameters parameters = engine.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm(verifiesHost ? "HTTPS" : null);
      engine.setSSLParameters(parameters);
      SslHandler handler = new SslHandler(engine, HANDSHAKE_EXECUTOR);
      handler.setHandshakeTimeoutMillis(timeoutMs);
      return handler;
    }
  }

  /**
   * Starts TLS if the first byte opens a handshake, and otherwise removes itself. A plain client
   * can then be sent a readable refusal.
   */
  ChannelHandler handshakeDetector() {
    return new ByteToMessageDecoder() {
      @Override
      protected void decode(ChannelHandlerContext channel, ByteBuf in, List<Object> unused) {
        if (in.getByte(in.readerIndex()) == HANDSHAKE_RECORD) {
          channel
              .pipeline()
              .replace(this, null, new SslHandler(serverEngine(), HANDSHAKE_EXECUTOR));
        } else {
          channel.pipeline().remove(this);
        }
      }
    };
  }

  /** The server side of a handshake, with the keys that were loaded last. */
  public SSLEngine serverEngine() {
    SSLEngine engine = keys().context().createSSLEngine();
    engine.setUseClientMode(false);
    CipherSpec.ANY.restrict(engine);
    // Anybody can get a certificate from the JVM's default CAs, so those never verify a client.
    engine.setWantClientAuth(!stores.trustStore().isEmpty());
    return engine;
  }

  /** The refusal that describes a failed handshake. */
  static Refusal failure(String peer, Throwable error) {
    return Reason.JSSE_ERROR.because(
        error instanceof NotSslRecordException
            ? peer + " does not speak TLS. Use tcp://, or give the queue manager a key store."
            : "TLS with %s failed: %s. Check the trust stores, and the names in the certificates."
                .formatted(peer, Objects.requireNonNullElse(error.getMessage(), "it hung up")));
  }
}
