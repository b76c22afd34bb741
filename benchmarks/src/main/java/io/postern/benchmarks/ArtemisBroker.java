package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.peer.ArtemisServer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Artemis, with one setting of its journal. */
record ArtemisBroker(String journal, int bufferTimeoutNs) implements Broker {
  @Override
  public List<String> server(ServerConfig config) {
    String keys =
        "&keyStorePath=" + config.keyStore() + "&keyStorePassword=" + ServerConfig.KEY_PASSWORD;
    String acceptor = url(config, false) + (config.setup() == Setup.TLS ? keys : "");
    List<String> command = new ArrayList<>(List.of("io.postern.benchmarks.peer.ArtemisServer"));
    Collections.addAll(command, config.data().toString(), acceptor, journal, "" + bufferTimeoutNs);
    if (config.setup().isReplicated()) {
      command.add(isBackup(config) ? ArtemisServer.BACKUP : ArtemisServer.PRIMARY);
      command.add(ServerConfig.tcp(config.replica(1 - config.index()).port()));
    }
    return command;
  }

  @Override
  public int replicas() {
    return 2;
  }

  /** A backup opens no port. */
  @Override
  public boolean isUp(ServerConfig config) {
    return isBackup(config)
        ? Files.exists(config.data().resolve(ArtemisServer.CAUGHT_UP))
        : Broker.super.isUp(config);
  }

  private static boolean isBackup(ServerConfig config) {
    return config.index() > 0;
  }

  @Override
  public List<String> channelEnd(ServerConfig config, int forwardTo) {
    List<String> command = new ArrayList<>(server(config));
    if (forwardTo != 0) {
      Collections.addAll(command, ArtemisServer.BRIDGE, ServerConfig.tcp(forwardTo));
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
