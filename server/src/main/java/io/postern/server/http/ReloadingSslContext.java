package io.postern.server.http;

import io.postern.transport.net.Tls;
import java.security.SecureRandom;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/**
 * The JDK's server never replaces its SSLContext. This context builds each engine from the queue
 * manager's current keys, so that REFRESH SECURITY renews the console's certificate too.
 */
final class ReloadingSslContext extends SSLContextSpi {
  private final Tls tls;

  private ReloadingSslContext(Tls tls) {
    this.tls = tls;
  }

  static SSLContext of(Tls tls) {
    return new SSLContext(new ReloadingSslContext(tls), null, "TLS") {};
  }

  /** Asks for no client certificate: the browser would prompt its user, to no purpose. */
  @Override
  protected SSLEngine engineCreateSSLEngine() {
    SSLEngine engine = tls.serverEngine();
    engine.setWantClientAuth(false);
    return engine;
  }

  @Override
  protected SSLEngine engineCreateSSLEngine(String host, int port) {
    return engineCreateSSLEngine();
  }

  @Override
  protected void engineInit(KeyManager[] keys, TrustManager[] signers, SecureRandom random) {
    throw onlyEngines();
  }

  @Override
  protected SSLSocketFactory engineGetSocketFactory() {
    throw onlyEngines();
  }

  @Override
  protected SSLServerSocketFactory engineGetServerSocketFactory() {
    throw onlyEngines();
  }

  @Override
  protected SSLSessionContext engineGetServerSessionContext() {
    throw onlyEngines();
  }

  @Override
  protected SSLSessionContext engineGetClientSessionContext() {
    throw onlyEngines();
  }

  private static UnsupportedOperationException onlyEngines() {
    return new UnsupportedOperationException("This context only makes engines");
  }
}
