package io.postern.benchmarks;

import io.postern.server.Postern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What is measured. No one journal setting is Artemis's best everywhere, so each is a product. */
enum Product {
  POSTERN("", ""),
  ARTEMIS_NIO("NIO", "100000"),
  ARTEMIS_NIO_UNBUFFERED("NIO", "0"),
  ARTEMIS_MAPPED("MAPPED", "100000");

  /** The queue that a sending server forwards to its namesake on a receiving one. */
  static final String QUEUE = "PAYMENTS";

  private static final String SENDING =
      """
      DEFINE QLOCAL(QM2) USAGE(XMITQ)
      DEFINE QREMOTE(PAYMENTS) RNAME(PAYMENTS) RQMNAME(QM2)
      DEFINE CHANNEL(LINK) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1(%d)') SHORTTMR(1)
      """;
  private static final String RECEIVING =
      """
      DEFINE QLOCAL(PAYMENTS)
      DEFINE CHANNEL(LINK) CHLTYPE(RCVR)
      """;

  private final String journal;
  private final String bufferTimeoutNs;

  Product(String journal, String bufferTimeoutNs) {
    this.journal = journal;
    this.bufferTimeoutNs = bufferTimeoutNs;
  }

  /** Starts a server that forwards to a port, or with zero one that receives. */
  Jvm server(Path folder, int port, int forwardTo) throws IOException, InterruptedException {
    String data = Files.createDirectories(folder).toString();
    if (this != POSTERN) {
      List<String> arguments = List.of(data, "" + port, journal, bufferTimeoutNs, "" + forwardTo);
      return new Jvm(jars(), "io.postern.benchmarks.ArtemisServer", arguments).awaitPort(port);
    }
    Path script = folder.resolve("objects.mqsc");
    Files.writeString(script, forwardTo == 0 ? RECEIVING : SENDING.formatted(forwardTo));
    String name = forwardTo == 0 ? "QM2" : "QM1";
    List<String> arguments =
        List.of("start", "--name=" + name, "--data=" + data, "--port=" + port, "--mqsc=" + script);
    return new Jvm(jars(), Postern.class.getName(), arguments).awaitPort(port);
  }

  /** Runs {@link Traffic} against a server, with this product's own client. */
  void client(int port, String task, int messages) throws IOException, InterruptedException {
    String factory =
        this == POSTERN
            ? "io.postern.jms.PosternConnectionFactory"
            : "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory";
    List<String> arguments = List.of(factory, "tcp://127.0.0.1:" + port, task, "" + messages);
    try (Jvm client = new Jvm(jars(), Traffic.class.getName(), arguments)) {
      client.awaitSuccess();
    }
  }

  private String jars() {
    return this == POSTERN ? "server/target/postern.jar" : "benchmarks/target/artemis/*";
  }
}
