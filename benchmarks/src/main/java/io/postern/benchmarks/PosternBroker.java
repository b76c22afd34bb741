package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import io.postern.server.Postern;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Postern, from its executable jar and with its defaults. */
record PosternBroker() implements Broker {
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

  @Override
  public String classPath() {
    return "server/target/postern.jar" + File.pathSeparator + "benchmarks/target/tools/*";
  }

  @Override
  public List<String> server(Site site) {
    return site.setup() == Setup.TLS ? start(site, "--key-store=" + site.keyStore()) : start(site);
  }

  @Override
  public List<String> channelEnd(Site site, int forwardTo) throws IOException {
    Path script = Files.createDirectories(site.folder()).resolve("objects.mqsc");
    Files.writeString(script, forwardTo == 0 ? RECEIVING : SENDING.formatted(forwardTo));
    return start(site, forwardTo == 0 ? "--name=QM2" : "--name=QM1", "--mqsc=" + script);
  }

  private static List<String> start(Site site, String... options) {
    return Stream.concat(
            Stream.of(
                Postern.class.getName(), "start", "--data=" + site.data(), "--port=" + site.port()),
            Stream.of(options))
        .toList();
  }

  /** Its URL starts it. */
  @Override
  public List<String> embedded(Site site) {
    return List.of();
  }

  @Override
  public String factory(boolean xa) {
    return xa
        ? "io.postern.jms.PosternXAConnectionFactory"
        : "io.postern.jms.PosternConnectionFactory";
  }

  /** It always confirms. */
  @Override
  public String url(Site site, boolean confirmed) {
    return switch (site.setup()) {
      case IN_VM -> "vm://QM1?data=" + site.data();
      case TLS -> "tls://127.0.0.1:" + site.port();
      default -> Site.tcp(site.port());
    };
  }
}
