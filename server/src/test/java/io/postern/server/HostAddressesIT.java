package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Url;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A host name has two addresses, and only the second has a queue manager. */
class HostAddressesIT {
  @TempDir Path folder;

  private QueueManager manager;
  private JMSContext context;
  private String hostsOption;
  private String url;

  @BeforeEach
  void start() throws IOException {
    String hosts = "127.0.0.1 localhost\n127.0.0.2 mq.test\n127.0.0.1 mq.test\n";
    hostsOption = "-Djdk.net.hosts.file=" + Files.writeString(folder.resolve("hosts"), hosts);
    manager =
        QueueManager.builder("QM1")
            .data(folder.resolve("QM1"))
            .mqsc("DEFINE QLOCAL(IN)\nDEFINE CHANNEL(QM2.QM1) CHLTYPE(RCVR)")
            .listen(0)
            .start();
    context = new PosternConnectionFactory(manager.url()).createContext();
    url = "tcp://mq.test:" + manager.port();
  }

  @AfterEach
  void stop() {
    context.close();
    manager.close();
  }

  private String arrived() {
    return context.createConsumer(context.createQueue("IN")).receiveBody(String.class, 60_000);
  }

  @Test
  void aClientTriesBoth() {
    context.createProducer().send(context.createQueue("IN"), "an order");
    try (Program client = Program.application(Receiver.class, hostsOption, url)) {
      assertThat(client.awaitSuccess()).contains("an order");
    }
  }

  @Test
  void aCommandTriesBoth() {
    List<String> command =
        List.of(
            hostsOption, "-jar", Program.jar().toString(), "put", "--url", url, "IN", "an order");
    try (Program put = new Program(Program.java(command))) {
      put.awaitSuccess();
    }
    assertThat(arrived()).isEqualTo("an order");
  }

  @Test
  void aChannelTriesBoth() {
    String script =
        """
        DEFINE QLOCAL(QM1) USAGE(XMITQ)
        DEFINE CHANNEL(QM2.QM1) CHLTYPE(SDR) XMITQ(QM1) CONNAME('mq.test(%s)')
        START CHANNEL(QM2.QM1)
        """
            .formatted(manager.port());
    try (ServerProcess sender =
            new ServerProcess("QM2", folder).jvmOptions(hostsOption).mqsc(script).start();
        JMSContext remote = new PosternConnectionFactory(sender.url()).createContext()) {
      remote.createProducer().send(remote.createQueue("queue://QM1/IN"), "an order");
      assertThat(arrived()).isEqualTo("an order");
    }
  }

  @Test
  void anAddressThatLeavesTheNameIsNotReplacedByAnotherThatWasListed() {
    try (Program client =
        Program.application(Shrinking.class, hostsOption, folder.resolve("hosts").toString())) {
      assertThat(client.awaitSuccess().lines())
          .containsSubsequence("127.0.0.2 same", "127.0.0.1 elsewhere", "127.0.0.3 same");
    }
  }

  /** Prints how each address counts as a name's list changes. It connects to none of them. */
  static final class Shrinking {
    private Shrinking() {}

    public static void main(String[] arguments) throws IOException {
      Security.setProperty("networkaddress.cache.ttl", "0");
      HostList hosts = new HostList(Url.parse("tcp://mq.test"));
      for (String next : List.of("127.0.0.1", "127.0.0.3", "")) {
        String reached =
            hosts.connect(
                (address, elsewhere) ->
                    address.getAddress().getHostAddress() + (elsewhere ? " elsewhere" : " same"));
        System.out.println(reached);
        Files.writeString(Path.of(arguments[0]), next + " mq.test\n");
      }
    }
  }

  /** Prints the first text on the queue IN. */
  static final class Receiver {
    private Receiver() {}

    public static void main(String[] arguments) {
      try (JMSContext context = new PosternConnectionFactory(arguments[0]).createContext()) {
        System.out.println(
            context.createConsumer(context.createQueue("IN")).receiveBody(String.class));
      }
    }
  }
}
