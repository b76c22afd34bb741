package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import java.util.List;

/** ActiveMQ Classic on KahaDB. */
record ClassicBroker() implements Broker {
  /** Selectors see no further into a queue than a page. */
  private static final int PAGE_FOR_SELECTORS = 30_000;

  /** Classic's default page size, which takes less heap and time on a deep queue. */
  private static final int PAGE_FOR_BACKLOGS = 200;

  @Override
  public List<String> server(ServerConfig config) {
    boolean deep = config.setup() == Setup.SMALL_HEAP || config.setup() == Setup.RESTARTED;
    return List.of(
        "io.postern.benchmarks.peer.ClassicServer",
        config.data().toString(),
        address(config),
        "" + (deep ? PAGE_FOR_BACKLOGS : PAGE_FOR_SELECTORS));
  }

  @Override
  public List<String> channelEnd(ServerConfig config, int forwardTo) {
    throw new IllegalArgumentException("Channels are measured beside Artemis only");
  }

  @Override
  public int replicas() {
    throw new IllegalArgumentException("Replication is measured beside Artemis only");
  }

  @Override
  public String factory(boolean xa) {
    return xa
        ? "org.apache.activemq.ActiveMQXAConnectionFactory"
        : "org.apache.activemq.ActiveMQConnectionFactory";
  }

  /** KahaDB syncs an acknowledgement only if the client waits for the answer to it. */
  @Override
  public String url(ServerConfig config, boolean confirmed) {
    return address(config)
        + "?jms.watchTopicAdvisories=false"
        + (confirmed ? "&jms.sendAcksAsync=false" : "");
  }

  private static String address(ServerConfig config) {
    return switch (config.setup()) {
      case IN_VM -> "vm://localhost";
      case TLS -> "ssl://127.0.0.1:" + config.port();
      default -> ServerConfig.tcp(config.port());
    };
  }
}
