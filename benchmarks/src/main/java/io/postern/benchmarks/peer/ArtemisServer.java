package io.postern.benchmarks.peer;

import io.postern.benchmarks.load.BacklogLoad;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.BridgeConfiguration;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.ha.ReplicaPolicyConfiguration;
import org.apache.activemq.artemis.core.config.ha.ReplicatedPolicyConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;

/**
 * Artemis, syncing every commit. Arguments: data folder, acceptor URL, journal type, buffer timeout
 * in nanoseconds, and optionally a role with the URL of the other server.
 */
public final class ArtemisServer {
  /** The role of a server whose core bridge forwards to the other. */
  public static final String BRIDGE = "bridge";

  public static final String PRIMARY = "primary";
  public static final String BACKUP = "backup";

  /** The file that a backup makes in its data folder once it has caught up with its primary. */
  public static final String CAUGHT_UP = "caught-up";

  private static final int POLL_MS = 50;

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
    String role = arguments.size() > 4 ? arguments.get(4) : "";
    if (!role.isEmpty()) {
      config.addConnectorConfiguration("other", arguments.get(5));
    }
    if (role.equals(BRIDGE)) {
      config.getBridgeConfigurations().add(bridge());
    } else if (!role.isEmpty()) {
      config.addConnectorConfiguration("self", arguments.get(1));
      config.addClusterConfiguration(pair());
      config.setHAPolicyConfiguration(
          role.equals(PRIMARY)
              ? new ReplicatedPolicyConfiguration()
              : new ReplicaPolicyConfiguration());
    }
    ActiveMQServer server =
        new EmbeddedActiveMQ().setConfiguration(config).start().getActiveMQServer();
    if (role.equals(BACKUP)) {
      while (!server.isReplicaSync()) {
        Thread.sleep(POLL_MS);
      }
      Files.createFile(Path.of(arguments.get(0), CAUGHT_UP));
    }
  }

  /** The two are told each other's address, so there is no discovery by multicast. */
  private static ClusterConnectionConfiguration pair() {
    return new ClusterConnectionConfiguration()
        .setName("pair")
        .setConnectorName("self")
        .setStaticConnectors(List.of("other"));
  }

  /** With no producer window, so that network latency does not limit the rate. */
  private static BridgeConfiguration bridge() {
    return new BridgeConfiguration()
        .setName("link")
        .setQueueName(BacklogLoad.QUEUE)
        .setForwardingAddress(BacklogLoad.QUEUE)
        .setStaticConnectors(List.of("other"))
        .setUseDuplicateDetection(true)
        .setProducerWindowSize(-1)
        .setRetryInterval(500);
  }
}
