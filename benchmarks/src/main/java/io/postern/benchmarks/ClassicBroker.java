package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import java.util.List;

/** ActiveMQ Classic on KahaDB. */
record ClassicBroker() implements Broker {
  /** Selectors see no further into a queue than a page. */
  private static final int PAGE_FOR_SELECTORS = 30_000;

  /** Its default, which takes less heap and time on a deep queue. */
  private static final int PAGE_FOR_BACKLOGS = 200;

  @Override
  public String classPath() {
    return PEER_JARS;
  }

  @Override
  public List<String> server(Site site) {
    boolean deep = site.setup() == Setup.SMALL_HEAP || site.setup() == Setup.RESTARTED;
    return List.of(
        "io.postern.benchmarks.peer.ClassicServer",
        site.data().toString(),
        address(site),
        "" + (deep ? PAGE_FOR_BACKLOGS : PAGE_FOR_SELECTORS));
  }

  @Override
  public List<String> channelEnd(Site site, int forwardTo) {
    throw new IllegalArgumentException("Channels are measured beside Artemis only");
  }

  @Override
  public String factory(boolean xa) {
    return xa
        ? "org.apache.activemq.ActiveMQXAConnectionFactory"
        : "org.apache.activemq.ActiveMQConnectionFactory";
  }

  /** KahaDB syncs an acknowledgement only if the client waits for the answer to it. */
  @Override
  public String url(Site site, boolean confirmed) {
    return address(site)
        + "?jms.watchTopicAdvisories=false"
        + (confirmed ? "&jms.sendAcksAsync=false" : "");
  }

  private static String address(Site site) {
    return switch (site.setup()) {
      case IN_VM -> "vm://localhost";
      case TLS -> "ssl://127.0.0.1:" + site.port();
      default -> Site.tcp(site.port());
    };
  }
}
