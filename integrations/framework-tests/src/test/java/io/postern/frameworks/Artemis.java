package io.postern.frameworks;

import io.postern.server.testing.Ports;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** Artemis on loopback, with no discovery, which keeps its port and journal through restarts. */
final class Artemis implements AutoCloseable {
  private final String url = "tcp://127.0.0.1:" + Ports.reserve();
  private final ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url);
  private final Path folder;
  private EmbeddedActiveMQ broker;

  Artemis(Path folder) {
    this.folder = folder;
  }

  Artemis start() throws Exception {
    ConfigurationImpl config = new ConfigurationImpl();
    config.setBrokerInstance(folder.toFile());
    config.addAcceptorConfiguration("tcp", url);
    config.setSecurityEnabled(false).setJMXManagementEnabled(false).setMaxDiskUsage(-1);
    config.setJournalType(JournalType.NIO).setJournalFileSize(1 << 20).setJournalDatasync(false);
    config.addAddressSetting("#", new AddressSettings().setAutoDeleteQueues(false));
    broker = new EmbeddedActiveMQ().setConfiguration(config).start();
    return this;
  }

  String url() {
    return url;
  }

  ConnectionFactory factory() {
    return factory;
  }

  long depth(String queue) {
    return broker.getActiveMQServer().locateQueue(queue).getMessageCount();
  }

  void stop() throws Exception {
    broker.stop();
  }

  @Override
  public void close() throws Exception {
    factory.close();
    stop();
  }
}
