package io.postern.benchmarks.peer;

import io.postern.benchmarks.load.BacklogLoad;
import java.io.File;
import java.util.List;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.BridgeConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;

/**
 * Artemis, syncing every commit. Arguments: data folder, acceptor URL, journal type, buffer timeout
 * in nanoseconds, and optionally the URL that a core bridge forwards to.
 */
public final class ArtemisServer {
  private ArtemisServer() {}

  public static void main(String[] arguments) throws Exception {
    start(List.of(arguments));
    Thread.currentThread().join();
  }

  public static void start(List<String> arguments) throws Exception {
    ConfigurationImpl config = new ConfigurationImpl();
    config.setBrokerInstance(new File(arguments.get(0)));
    config.addAcceptorConfiguration("clients", arguments.get(1));
    config.setSecurityEnabled(false);
    config.setJMXManagementEnabled(false);
    config.setMaxDiskUsage(-1);
    config.setJournalType(JournalType.valueOf(arguments.get(2)));
    config.setJournalBufferTimeout_NIO(Integer.parseInt(arguments.get(3)));
    config.setJournalPoolFiles(10);
    config.addQueueConfiguration(
        QueueConfiguration.of(BacklogLoad.QUEUE).setRoutingType(RoutingType.ANYCAST));
    if (arguments.size() > 4) {
      config.addConnectorConfiguration("far", arguments.get(4));
      config.getBridgeConfigurations().add(bridge());
    }
    new EmbeddedActiveMQ().setConfiguration(config).start();
  }

  /** With no producer window, so that network latency does not limit the rate. */
  private static BridgeConfiguration bridge() {
    return new BridgeConfiguration()
        .setName("link")
        .setQueueName(BacklogLoad.QUEUE)
        .setForwardingAddress(BacklogLoad.QUEUE)
        .setStaticConnectors(List.of("far"))
        .setUseDuplicateDetection(true)
        .setProducerWindowSize(-1)
        .setRetryInterval(500);
  }
}
