package io.postern.benchmarks;

import java.io.File;
import java.util.List;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.BridgeConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;

/**
 * Artemis on loopback, syncing every commit. Arguments: data folder, port, journal type, buffer
 * timeout in nanoseconds, and the port that its core bridge forwards to, or zero.
 */
public final class ArtemisServer {
  private ArtemisServer() {}

  public static void main(String[] arguments) throws Exception {
    ConfigurationImpl config = new ConfigurationImpl();
    config.setBrokerInstance(new File(arguments[0]));
    config.addAcceptorConfiguration("tcp", "tcp://127.0.0.1:" + arguments[1]);
    config.setSecurityEnabled(false);
    config.setJMXManagementEnabled(false);
    config.setMaxDiskUsage(-1);
    config.setJournalType(JournalType.valueOf(arguments[2]));
    config.setJournalBufferTimeout_NIO(Integer.parseInt(arguments[3]));
    config.setJournalPoolFiles(10);
    config.addQueueConfiguration(
        QueueConfiguration.of(Product.QUEUE).setRoutingType(RoutingType.ANYCAST));
    if (!arguments[4].equals("0")) {
      config.addConnectorConfiguration("far", "tcp://127.0.0.1:" + arguments[4]);
      config.getBridgeConfigurations().add(bridge());
    }
    new EmbeddedActiveMQ().setConfiguration(config).start();
    Thread.currentThread().join();
  }

  /** With no producer window, so that a long link does not hold it back. */
  private static BridgeConfiguration bridge() {
    return new BridgeConfiguration()
        .setName("link")
        .setQueueName(Product.QUEUE)
        .setForwardingAddress(Product.QUEUE)
        .setStaticConnectors(List.of("far"))
        .setUseDuplicateDetection(true)
        .setProducerWindowSize(-1)
        .setRetryInterval(500);
  }
}
