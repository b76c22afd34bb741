package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import io.postern.manager.core.CoreLoop;
import io.postern.manager.core.CoreSettings;
import io.postern.manager.session.Administration.ScriptResult;
import io.postern.manager.state.DurableState;
import io.postern.store.ChronicleJournal;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import io.postern.transport.net.TlsSession;
import io.postern.transport.net.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a core that listens nowhere, and callers that pretend to be anywhere. */
abstract class Guarded {
  static final String HERE = "127.0.0.1";
  static final String FAR = "192.0.2.7";
  static final String TOKEN = "token";
  static final String PASSWORD = "sesame";

  @TempDir Path folder;
  CoreLoop loop;

  @BeforeEach
  void start() throws IOException {
    CoreSettings settings =
        new CoreSettings("QM1", true, TOKEN, new MemoryBudget(1 << 30), 1 << 20);
    ChronicleJournal journal = ChronicleJournal.open(folder);
    loop = new CoreLoop(settings.budget(), new Tls(KeyStores.NONE), 0);
    loop.activate(DurableState.load(journal, loop.journalListener()), journal, settings);
  }

  @AfterEach
  void stop() {
    loop.close();
  }

  ScriptResult run(String script) {
    return loop.ask((core, answer) -> core.mqsc().run(script, "a test", answer));
  }

  String mqsc(String script) {
    ScriptResult result = run(script);
    assertThat(result.failures()).as(result.text()).isZero();
    return result.text();
  }

  void defineUsers(String... names) {
    for (String name : names) {
      mqsc("DEFINE USER('%s') PWHASH('%s')".formatted(name, PasswordHash.of(PASSWORD, 1)));
    }
  }

  Caller from(String address) {
    return new Caller(address, null);
  }

  Caller withCertificate(String subject) {
    return new Caller(FAR, new TlsSession("TLSv1.3", "TLS_AES_128_GCM_SHA256", subject, "CN=ca"));
  }

  Caller loggedIn(String user) throws InterruptedException {
    Caller caller = from(FAR);
    assertThat(caller.greet(user, PASSWORD, "")).isInstanceOf(Welcome.class);
    return caller;
  }

  static void assertRefused(Frame answer, Reason reason, String text) {
    assertThat(answer)
        .isInstanceOfSatisfying(
            Refused.class,
            refused -> {
              assertThat(refused.text()).contains(text);
              assertThat(refused.reason()).isEqualTo(reason);
            });
  }

  static Envelope message(
      String user, Address to, Address replyTo, Map<String, Object> properties) {
    Descriptor plain =
        Descriptor.of(MessageId.of(UUID.randomUUID(), 1), BodyType.NONE, true, 0, to);
    return Envelope.encode(plain.routed(to, replyTo, 0).from(user), properties, null);
  }

  static InetAddress ip(String literal) {
    return NetUtil.createInetAddressFromIpAddressString(literal);
  }

  /** A transport with no socket behind it. */
  final class Caller implements Transport {
    private final BlockingQueue<Frame> heard = new LinkedBlockingQueue<>();
    private final String address;
    private final TlsSession tls;
    private final Transport.Listener listener;

    Caller(String address, TlsSession tls) {
      this.address = address;
      this.tls = tls;
      listener = loop.ask((core, answer) -> answer.accept(core.accept(this)));
    }

    void say(Frame... frames) {
      loop.ask(
          (core, answer) -> {
            List.of(frames).forEach(listener::received);
            listener.readComplete();
            answer.accept(true);
          });
    }

    Frame next() throws InterruptedException {
      Frame frame = heard.poll(1, TimeUnit.MINUTES);
      assertThat(frame).as("an answer").isNotNull();
      return frame;
    }

    Frame ask(Frame... frames) throws InterruptedException {
      say(frames);
      return next();
    }

    Frame greet(String user, String password, String channel) throws InterruptedException {
      return ask(new Hello(1, UUID.randomUUID(), user, password, channel, "test", 1000, 0));
    }

    @Override
    public void write(Frame frame) {
      heard.add(frame);
    }

    @Override
    public void flush() {}

    @Override
    public void establish(int heartbeatMs) {}

    @Override
    public InetAddress peerAddress() {
      return ip(address);
    }

    @Override
    public String peer() {
      return address + ":50000";
    }

    @Override
    public TlsSession tls() {
      return tls;
    }

    @Override
    public void close() {}
  }
}
