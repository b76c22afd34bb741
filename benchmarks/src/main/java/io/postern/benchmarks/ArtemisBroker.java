package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import java.util.ArrayList;
import java.util.List;

/** Artemis, with one setting of its journal. */
record ArtemisBroker(String journal, int bufferTimeoutNs) implements Broker {
  @Override
  public List<String> server(ServerConfig config) {
    String keys =
        "&keyStorePath=" + config.keyStore() + "&keyStorePassword=" + ServerConfig.KEY_PASSWORD;
    String acceptor = url(config, false) + (config.setup() == Setup.TLS ? keys : "");
    return List.of(
        "io.postern.benchmarks.peer.ArtemisServer",
        config.data().toString(),
        acceptor,
        journal,
        "" + bufferTimeoutNs);
  }

  @Override
  public List<String> channelEnd(ServerConfig config, int forwardTo) {
    List<String> command = new ArrayList<>(server(config));
    if (forwardTo != 0) {
      command.add(ServerConfig.tcp(forwardTo));
    }
    return command;
  }

  @Override
  public String factory(boolean xa) {
    return "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory";
  }

  /** The server answers a blocking acknowledgement once its journal has synced it. */
  @Override
  public String url(ServerConfig config, boolean confirmed) {
    return switch (config.setup()) {
      case IN_VM -> "vm://0";
      case TLS -> ServerConfig.tcp(config.port()) + "?sslEnabled=true";
      default -> ServerConfig.tcp(config.port()) + (confirmed ? "?blockOnAcknowledge=true" : "");
    };
  }
}
