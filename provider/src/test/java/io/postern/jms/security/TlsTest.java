package io.postern.jms.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.DataFolder;
import io.postern.manager.QueueManager;
import io.postern.manager.security.Identity;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.net.CipherSpec;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.TlsOptions;
import io.postern.transport.net.Transport;
import io.postern.transport.net.Url;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS for clients and channels, with certificates that are made for each run. */
class TlsTest extends Secured {
  private static final String SECRET = "changeit";
  private static final Queue ORDERS = new PosternQueue("ORDERS");

  @TempDir static Path keys;

  /** Only the server's certificate names the loopback address, and nobody trusts the stranger. */
  @BeforeAll
  static void makeCertificates() throws Exception {
    List<Process> tools =
        List.of(
            keytool("server", "ip:127.0.0.1"),
            keytool("app", "dns:app.invalid"),
            keytool("stranger", "ip:127.0.0.1"));
    for (Process tool : tools) {
      assertThat(tool.waitFor()).isZero();
    }
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    for (String name : List.of("server", "app")) {
      KeyStore own = KeyStore.getInstance(keys.resolve(name).toFile(), SECRET.toCharArray());
      trusted.setCertificateEntry(name, own.getCertificate("mykey"));
    }
    try (OutputStream out = Files.newOutputStream(keys.resolve("trusted"))) {
      trusted.store(out, SECRET.toCharArray());
    }
  }

  private static Process keytool(String name, String host) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    String options =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -keystore %s -dname CN=%1$s -ext san=%s -storepass %s";
    command.addAll(List.of(options.formatted(name, host, SECRET).split(" ")));
    return new ProcessBuilder(command)
        .directory(keys.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  private QueueManager start(String name, Path keyStore) throws IOException {
    return closing(
        builder(name)
            .keyStore(keyStore, SECRET)
            .trustStore(keys.resolve("trusted"), SECRET)
            .start());
  }

  private static String store(String option, String file) {
    return "&%s=%s&%1$sPassword=%s".formatted(option, keys.resolve(file), SECRET);
  }

  private static String trusting(QueueManager manager) {
    return manager.url() + "?reconnectMs=0" + store("trustStore", "trusted");
  }

  @Test
  void aKeyStoreTakesThePlaceOfIbmsKeyRepository() throws Exception {
    QueueManager manager = start("KEYS", keys.resolve("server"));

    assertThat(manager.mqsc("ALTER QMGR SSLKEYR('/keys/mine') CERTLABL('mine') DESCR('moved')"))
        .contains("QMGR(KEYS) changed", "Warnings: 0.");
  }

  @Test
  void smallAndLargeMessagesCrossTls() throws Exception {
    QueueManager manager = start("TLS", keys.resolve("server"));
    assertThat(manager.url()).startsWith("tls://");
    for (String cipher : List.of("ANY_TLS13", "ECDHE_ECDSA_AES_128_GCM_SHA256")) {
      Session session = connect(trusting(manager) + "&cipherSpec=" + cipher).createSession();
      try (MessageConsumer consumer = session.createConsumer(ORDERS)) {
        for (String text : List.of("small", "large".repeat(400_000), "small again")) {
          send(session, ORDERS, text);
          assertThat(next(consumer).getBody(String.class).equals(text)).isTrue();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void severalLongMessagesCrossAtOnceWholeAndInOrder(boolean tls) throws Exception {
    String url =
        tls
            ? trusting(start("LONG", keys.resolve("server")))
            : closing(builder("LONG").start()).url() + "?reconnectMs=0";
    List<Future<?>> trips = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Session session = connect(url).createSession(Session.SESSION_TRANSACTED);
      int seed = i;
      FutureTask<?> trip = new FutureTask<>(() -> sendAndTakeBack(session, seed));
      trips.add(trip);
      new Thread(trip).start();
    }
    for (Future<?> trip : trips) {
      trip.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
    }
  }

  /** The lengths lie on both sides of 2 MB, from which a message gets its memory off the loop. */
  private static Void sendAndTakeBack(Session session, int seed) throws JMSException {
    Queue queue = new PosternQueue("LONG" + seed);
    Random random = new Random(seed);
    List<byte[]> bodies = new ArrayList<>();
    MessageProducer producer = session.createProducer(queue);
    for (int length : new int[] {5_000_000, 10, 600_000, 2 * 1024 * 1024, 10}) {
      byte[] body = new byte[length];
      random.nextBytes(body);
      bodies.add(body);
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(body);
      producer.send(message);
    }
    session.commit();
    MessageConsumer consumer = session.createConsumer(queue);
    for (byte[] body : bodies) {
      assertThat(Arrays.mismatch(next(consumer).getBody(byte[].class), body)).isEqualTo(-1);
    }
    session.commit();
    return null;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPeerThatAsksAndNeverReadsIsLeftUnreadAndThenDropped(boolean tls) throws Exception {
    int questions = 2000;
    Tls stores =
        new Tls(
            new KeyStores(
                keys.resolve("server").toString(),
                SECRET,
                keys.resolve("trusted").toString(),
                SECRET));
    AtomicInteger answered = new AtomicInteger();
    CompletableFuture<Refusal> end = new CompletableFuture<>();
    InetSocketAddress address =
        closing(Sockets.preferNative("answering", 0, MemoryBudget.unlimited()))
            .listen(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                stores,
                null,
                List.of(),
                transport -> {
                  transport.establish(PATIENCE_MS);
                  return new Ear(
                      frame -> {
                        transport.write(frame);
                        transport.flush();
                        if (answered.incrementAndGet() == questions / 10) {
                          transport.establish(200);
                        }
                      },
                      end);
                });
    Transport deaf =
        closing(Sockets.portable("deaf"))
            .connect(
                address,
                tls ? stores.client(CipherSpec.ANY, false) : null,
                PATIENCE_MS,
                transport -> {
                  transport.establish(PATIENCE_MS);
                  transport.pauseReading(true);
                  return new Ear(frame -> {}, new CompletableFuture<>());
                })
            .get();
    Frame question = new Refused(1, Reason.Q_FULL, "x".repeat(30_000));
    for (int i = 0; i < questions; i++) {
      deaf.write(question);
    }
    deaf.flush();
    assertThat(end.get(PATIENCE_MS, TimeUnit.MILLISECONDS)).hasMessageContaining("silent");
    assertThat(answered.get()).isBetween(questions / 10, questions * 3 / 4);
  }

  private record Ear(Consumer<Frame> frames, CompletableFuture<Refusal> end)
      implements Transport.Listener {
    @Override
    public void received(Frame frame) {
      frames.accept(frame);
    }

    @Override
    public void closed(Refusal why) {
      end.complete(why);
    }
  }

  @Test
  void theWrongSchemeGetsAClearError() throws IOException {
    QueueManager secure = start("TLS", keys.resolve("server"));
    assertDenied(() -> connect("tcp://127.0.0.1:" + secure.port()), "Use tls://");
    QueueManager plain = closing(builder("PLAIN").start());
    assertThatThrownBy(() -> connect(trusting(plain).replace("tcp:", "tls:")))
        .hasMessageContaining("does not speak TLS");
    assertThatThrownBy(() -> new PosternConnectionFactory(trusting(plain)))
        .hasMessageContaining("Write tls://")
        .hasMessageNotContaining(SECRET);
  }

  @Test
  void theTokenAndPlaintxtStillWorkWithoutTls() throws Exception {
    QueueManager manager = start("TLS", keys.resolve("server"));
    DataFolder.Access access = manager.dataFolder().access().orElseThrow();
    closing(
        new PosternConnectionFactory(access.url())
            .createConnection(Identity.TOKEN_USER, access.token()));
    assertDenied(() -> connect(access.url()), "only TLS");
    manager.mqsc("ALTER QMGR PLAINTXT(YES)");
    connect(access.url());
  }

  @Test
  void theServerMustBeTrustedAndHaveTheRightName() throws Exception {
    QueueManager misnamed = start("MISNAMED", keys.resolve("app"));
    assertThatThrownBy(() -> connect(trusting(misnamed)))
        .hasMessageContainingAll("TLS with", "alternative names");
    connect(trusting(misnamed) + "&verifyHost=false");
    assertThatThrownBy(() -> connect(misnamed.url() + "?verifyHost=false"))
        .hasMessageContaining("TLS with");
  }

  @Test
  void aMappedCertificateLogsInAndNamesTheSender() throws Exception {
    QueueManager manager = start("TLS", keys.resolve("server"));
    manager.mqsc(
        user("ann", "")
            + """
            DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER)
            SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('CN=*') MCAUSER('till')
            """);
    String url = trusting(manager) + "&channel=APP";
    Session session = connect(url + store("keyStore", "app")).createSession();
    send(session, ORDERS, "paid");
    assertThat(next(session.createConsumer(ORDERS)).getStringProperty("JMSXUserID"))
        .isEqualTo("till");
    assertDenied(() -> connect(url + store("keyStore", "stranger")), "mapped certificate");
    assertDenied(() -> connect(url + "&user=ann&password=" + PASSWORD), "needs a certificate");
  }

  @Test
  void aRefreshTakesNewKeysAndKeepsTheOldOnesIfItCannot() throws Exception {
    Path file = Files.copy(keys.resolve("stranger"), folder.resolve("own"));
    QueueManager manager = start("TLS", file);
    assertThatThrownBy(() -> connect(trusting(manager))).hasMessageContaining("TLS with");
    Files.write(file, Files.readAllBytes(keys.resolve("server")));
    manager.mqsc("REFRESH SECURITY TYPE(SSL)");
    Files.writeString(file, "half written");
    assertThatThrownBy(() -> manager.mqsc("REFRESH SECURITY TYPE(SSL)"))
        .hasMessageContaining("old keys");
    connect(trusting(manager));
  }

  @Test
  void aWrongStorePasswordStopsTheStartIsNotShownAndLeavesTheFolderFree() throws Exception {
    assertThatThrownBy(() -> builder("TLS").keyStore(keys.resolve("server"), "mistyped").start())
        .isInstanceOf(IOException.class)
        .hasMessageContaining(keys.resolve("server").toString())
        .hasMessageNotContaining("mistyped");
    connect(trusting(start("TLS", keys.resolve("server"))));
  }

  @Test
  void aChannelRunsOverMutualTls() throws Exception {
    QueueManager far = start("FAR", keys.resolve("server"));
    far.mqsc(
        user("ann", "")
            + """
            DEFINE QLOCAL(ORDERS)
            DEFINE CHANNEL(C) CHLTYPE(RCVR) SSLCIPH(ANY_TLS13) SSLPEER('CN=app') MCAUSER('near')
            """);
    QueueManager near = start("NEAR", keys.resolve("app"));
    near.mqsc(
        """
        DEFINE QLOCAL(FAR) USAGE(XMITQ)
        DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(FAR) CONNAME('127.0.0.1(%d)')
        """
            .formatted(far.port()));
    assertThatThrownBy(() -> near.mqsc("PING CHANNEL(C)")).hasMessageContaining("only TLS");
    assertThatThrownBy(
            () -> near.mqsc("ALTER CHANNEL(C) SSLCIPH(ANY) SSLPEER('CN=other')\nPING CHANNEL(C)"))
        .hasMessageContaining("CN=server does not match");
    near.mqsc("ALTER CHANNEL(C) SSLPEER('CN=server')");
    // A host with another subject, as a follower may be, does not keep it from the next.
    String passOver =
        """
        DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(FAR) REPLACE SSLCIPH(ANY) SSLPEER('CN=server') +
          CHCKHOST(NO) CONNAME('127.0.0.1(%s),127.0.0.1(%s)')
        PING CHANNEL(C)
        """;
    assertThat(near.mqsc(passOver.formatted(near.port(), far.port()))).contains("reached FAR");
    Session sender = connect("vm://NEAR?data=" + near.dataFolder().path()).createSession();
    send(sender, sender.createQueue("queue://FAR/ORDERS"), "over");
    Session reader = connect(trusting(far) + "&user=ann&password=" + PASSWORD).createSession();
    assertThat(next(reader.createConsumer(ORDERS)).getBody(String.class)).isEqualTo("over");
  }

  @Test
  void aPasswordIsNotSentToAnotherMachineInClear() throws IOException {
    // Nothing is dialled: this is the decision that comes before a socket is opened.
    InetSocketAddress far =
        new InetSocketAddress(InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 7}), 1414);
    Url url = Url.parse("tcp://far");
    assertThatThrownBy(() -> TlsOptions.of(url, name -> "").clientFor(far, PASSWORD))
        .hasMessageContaining("in clear");
    assertThat(
            TlsOptions.of(url, name -> name.equals("plainPassword") ? "true" : "")
                .clientFor(far, PASSWORD))
        .isNull();
  }
}
