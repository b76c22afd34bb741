package io.postern.benchmarks;

import io.postern.benchmarks.load.Features;
import io.postern.benchmarks.load.Setup;
import io.postern.server.Postern;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** Postern, from its executable jar and with its defaults. */
record PosternBroker() implements Broker {
  private static final String SENDING =
      """
      DEFINE QLOCAL(QM2) USAGE(XMITQ)
      DEFINE QREMOTE(PAYMENTS) RNAME(PAYMENTS) RQMNAME(QM2)
      DEFINE CHANNEL(LINK) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1(%s)') SHORTTMR(1)
      """;
  private static final String RECEIVING =
      """
      DEFINE QLOCAL(PAYMENTS)
      DEFINE CHANNEL(LINK) CHLTYPE(RCVR)
      """;

  @Override
  public String classPath() {
    return "server/target/postern.jar" + File.pathSeparator + "benchmarks/target/tools/*";
  }

  @Override
  public List<String> server(ServerConfig config) throws IOException {
    if (config.setup().isReplicated()) {
      return start(config, "--replicas=" + addresses(config), "--replica-key=" + key(config));
    }
    if (config.setup().isScripted()) {
      return start(config, "--mqsc=" + writeScript(config, Features.OBJECTS));
    }
    return config.setup() == Setup.TLS
        ? start(config, "--key-store=" + config.keyStore())
        : start(config);
  }

  @Override
  public int replicas() {
    return 3;
  }

  private static String addresses(ServerConfig config) {
    return config.ports().stream()
        .map(port -> "127.0.0.1:" + port)
        .collect(Collectors.joining(","));
  }

  /** The group's key file, which is made for the first replica that starts. */
  private static Path key(ServerConfig config) throws IOException {
    Path key = config.folder().resolve("replica.key");
    return Files.exists(key) ? key : Files.writeString(key, UUID.randomUUID().toString());
  }

  @Override
  public List<String> channelEnd(ServerConfig config, int forwardTo) throws IOException {
    Path script = writeScript(config, forwardTo == 0 ? RECEIVING : SENDING.formatted(forwardTo));
    return start(config, forwardTo == 0 ? "--name=QM2" : "--name=QM1", "--mqsc=" + script);
  }

  private static Path script(ServerConfig config) {
    return config.folder().resolve("objects.mqsc");
  }

  private static Path writeScript(ServerConfig config, String commands) throws IOException {
    Files.createDirectories(config.folder());
    return Files.writeString(script(config), commands);
  }

  private static List<String> start(ServerConfig config, String... options) {
    List<String> command = new ArrayList<>(List.of(Postern.class.getName(), "start"));
    Collections.addAll(command, "--data=" + config.data(), "--port=" + config.port());
    Collections.addAll(command, options);
    return command;
  }

  /** None: connecting to a {@code vm://} URL starts the queue manager. */
  @Override
  public List<String> embedded(ServerConfig config) throws IOException {
    if (config.setup().isScripted()) {
      writeScript(config, Features.OBJECTS);
    }
    return List.of();
  }

  @Override
  public String factory(boolean xa) {
    return xa
        ? "io.postern.jms.PosternXAConnectionFactory"
        : "io.postern.jms.PosternConnectionFactory";
  }

  /** Postern always confirms acknowledgements, so the flag changes nothing. */
  @Override
  public String url(ServerConfig config, boolean confirmed) {
    return switch (config.setup()) {
      case IN_VM -> "vm://QM1?data=" + config.data();
      case SCRIPTED_IN_VM -> "vm://QM1?data=" + config.data() + "&mqsc=" + script(config);
      case TLS -> "tls://127.0.0.1:" + config.port();
      default -> "tcp://" + addresses(config);
    };
  }
}
