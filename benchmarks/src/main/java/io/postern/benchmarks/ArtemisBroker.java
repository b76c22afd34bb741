package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import java.util.ArrayList;
import java.util.List;

/** Artemis, with one setting of its journal. */
record ArtemisBroker(String journal, int bufferTimeoutNs) implements Broker {
  @Override
  public String classPath() {
    return PEER_JARS;
  }

  @Override
  public List<String> server(Site site) {
    String keys = "&keyStorePath=" + site.keyStore() + "&keyStorePassword=" + Site.KEY_PASSWORD;
    String acceptor = url(site, false) + (site.setup() == Setup.TLS ? keys : "");
    return List.of(
        "io.postern.benchmarks.peer.ArtemisServer",
        site.data().toString(),
        acceptor,
        journal,
        "" + bufferTimeoutNs);
  }

  @Override
  public List<String> channelEnd(Site site, int forwardTo) {
    List<String> command = new ArrayList<>(server(site));
    if (forwardTo != 0) {
      command.add(Site.tcp(forwardTo));
    }
    return command;
  }

  @Override
  public String factory(boolean xa) {
    return "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory";
  }

  /** The server answers a blocking acknowledgement once its journal has synced it. */
  @Override
  public String url(Site site, boolean confirmed) {
    return switch (site.setup()) {
      case IN_VM -> "vm://0";
      case TLS -> Site.tcp(site.port()) + "?sslEnabled=true";
      default -> Site.tcp(site.port()) + (confirmed ? "?blockOnAcknowledge=true" : "");
    };
  }
}
