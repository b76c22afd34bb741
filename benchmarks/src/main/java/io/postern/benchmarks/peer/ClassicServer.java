package io.postern.benchmarks.peer;

import java.io.File;
import java.util.List;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/**
 * ActiveMQ Classic on KahaDB, syncing every commit. Arguments: data folder, connector URL, and how
 * many messages of a queue it pages in at once.
 */
public final class ClassicServer {
  private ClassicServer() {}

  public static void main(String[] arguments) throws Exception {
    start(List.of(arguments));
    Thread.currentThread().join();
  }

  public static void start(List<String> arguments) throws Exception {
    KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
    store.setDirectory(new File(arguments.get(0), "kahadb"));
    store.setPreallocationStrategy("zeros");
    PolicyEntry policy = new PolicyEntry();
    policy.setMaxPageSize(Integer.parseInt(arguments.get(2)));
    PolicyMap policies = new PolicyMap();
    policies.setDefaultEntry(policy);
    BrokerService broker = new BrokerService();
    broker.setDataDirectory(arguments.get(0));
    broker.setPersistenceAdapter(store);
    broker.setDestinationPolicy(policies);
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    broker.setUseShutdownHook(false);
    broker.addConnector(arguments.get(1));
    broker.start();
  }
}
