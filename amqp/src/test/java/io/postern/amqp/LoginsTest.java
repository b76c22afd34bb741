package io.postern.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.QueueManager;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** AMQP clients log in, over TLS or not, under the rules of any other client. */
@Tag("long")
class LoginsTest extends Served {
  private static final String SECRET = "changeit";
  private static final String PASSWORD = "correct-horse-battery";

  private Path keys;

  @Override
  QueueManager.Builder configure(QueueManager.Builder builder, Path folder) throws Exception {
    keys = folder;
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    for (String name : List.of("server", "till")) {
      String options =
          "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -keystore %s -dname CN=%1$s -ext san=ip:127.0.0.1 -storepass %s";
      List<String> command = new ArrayList<>(List.of(options.formatted(name, SECRET).split(" ")));
      command.add(0, Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
      Process tool =
          new ProcessBuilder(command)
              .directory(keys.toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      assertThat(tool.waitFor()).isZero();
      trusted.setCertificateEntry(name, load(name).getCertificate("mykey"));
    }
    try (OutputStream out = Files.newOutputStream(keys.resolve("trusted"))) {
      trusted.store(out, SECRET.toCharArray());
    }
    return builder
        .keyStore(keys.resolve("server"), SECRET)
        .trustStore(keys.resolve("trusted"), SECRET)
        .mqsc(
            """
            DEFINE USER('shop') PASSWORD('%s')
            SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('shop') AUTHADD(CONNECT)
            SET CHLAUTH(SYSTEM.DEF.SVRCONN) TYPE(SSLPEERMAP) SSLPEER('CN=till') MCAUSER('shop')
            """
                .formatted(PASSWORD));
  }

  @Override
  String url() {
    return "amqps://127.0.0.1:" + manager.port();
  }

  private String store(String option, String file) {
    return "transport.%sLocation=%s&transport.%1$sPassword=%s"
        .formatted(option, keys.resolve(file), SECRET);
  }

  private Connection overTls(String options) throws JMSException {
    return connect(store("trustStore", "trusted") + "&" + options);
  }

  private Connection withPassword(String password) throws JMSException {
    return overTls("jms.username=shop&jms.password=" + password);
  }

  private String allowedQueue() {
    String queue = define("");
    manager.mqsc(
        "SET AUTHREC PROFILE(%s) OBJTYPE(QUEUE) PRINCIPAL('shop') AUTHADD(PUT,GET)"
            .formatted(queue));
    return queue;
  }

  @Test
  void aPasswordOrACertificateGivesTheUserItsAuthority() throws Exception {
    Session plain = withPassword(PASSWORD).createSession();
    Session external = overTls(store("keyStore", "till")).createSession();
    Queue queue = plain.createQueue(allowedQueue());
    String text = "long".repeat(100_000);
    send(external, queue, text);
    Message message = next(plain.createConsumer(queue));
    assertThat(message.getBody(String.class).equals(text)).isTrue();
    assertThat(message.getStringProperty("JMSXUserID")).isEqualTo("shop");
    Queue secret = plain.createQueue(define(""));
    assertThatThrownBy(() -> external.createProducer(secret))
        .isInstanceOf(JMSSecurityException.class);
    assertThatThrownBy(() -> plain.createConsumer(secret)).isInstanceOf(JMSSecurityException.class);
    assertThat(manager.mqsc("DISPLAY CONN(*) ALL")).contains("PROTOCOL(AMQP)");
  }

  @ParameterizedTest
  @CsvSource({"'', OK", "shop, OK", "bank, AUTH", "*admin, AUTH"})
  void aCertificateActsOnlyAsItsOwnUser(String named, SaslCode outcome) throws Exception {
    KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
    own.init(load("till"), SECRET.toCharArray());
    TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
    trusted.init(load("trusted"));
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    SaslInit external =
        new SaslInit()
            .setMechanism(Symbol.valueOf("EXTERNAL"))
            .setInitialResponse(new Binary(named.getBytes(StandardCharsets.UTF_8)));

    RawPeer peer = closing(new RawPeer(tls.getSocketFactory(), manager.port()));
    peer.write(RawPeer.SASL_HEADER, RawPeer.frame(external));

    assertThat(peer.await(SaslOutcome.class).getCode()).isEqualTo(outcome);
  }

  private KeyStore load(String file) throws Exception {
    return KeyStore.getInstance(keys.resolve(file).toFile(), SECRET.toCharArray());
  }

  @Test
  void othersAreRefused() throws Exception {
    assertThatThrownBy(() -> withPassword("wrong")).isInstanceOf(JMSSecurityException.class);
    assertThatThrownBy(() -> overTls("amqp.saslMechanisms=ANONYMOUS"))
        .isInstanceOf(JMSSecurityException.class);
    assertThatThrownBy(() -> overTls("amqp.saslLayer=false"))
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("2035");
    JmsConnectionFactory withoutTls =
        new JmsConnectionFactory("amqp://127.0.0.1:" + manager.port());
    assertThatThrownBy(() -> withoutTls.createConnection("shop", PASSWORD).start())
        .isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aConsumerEndsWithItsAuthorityAndItsTransactionCannotCommit() throws Exception {
    Session session = withPassword(PASSWORD).createSession(Session.SESSION_TRANSACTED);
    String name = allowedQueue();
    Queue queue = session.createQueue(name);
    send(session, queue, "taken", "prefetched");
    session.commit();
    MessageConsumer consumer = session.createConsumer(queue);
    next(consumer);
    manager.mqsc(
        "SET AUTHREC PROFILE(%s) OBJTYPE(QUEUE) PRINCIPAL('shop') AUTHRMV(GET)".formatted(name));
    eventually(
        () -> assertThatThrownBy(consumer::getMessageSelector).isInstanceOf(JMSException.class));
    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);
    assertThat(depth(name)).isEqualTo(2);
  }
}
