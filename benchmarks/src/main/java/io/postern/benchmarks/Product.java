package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workload.Trait;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What is measured. No one journal setting is Artemis's best everywhere, so each is a product. */
@SuppressWarnings("ImmutableEnumChecker") // Brokers are records of constants.
enum Product {
  POSTERN(new PosternBroker()),
  ARTEMIS_NIO_0(new ArtemisBroker("NIO", 0)),
  ARTEMIS_NIO(new ArtemisBroker("NIO", 100_000)),
  ARTEMIS_MAPPED(new ArtemisBroker("MAPPED", 100_000)),
  CLASSIC(new ClassicBroker());

  final Broker broker;

  Product(Broker broker) {
    this.broker = broker;
  }

  /**
   * The products worth running on a workload. One journal setting is enough for a non-persistent
   * workload.
   */
  static List<Product> candidates(Workload workload, List<Product> products) {
    Map<Object, Product> candidates = new LinkedHashMap<>();
    for (Product product : products) {
      if (product.canRun(workload)) {
        candidates.putIfAbsent(
            workload.usesJournal() ? product : product.broker.getClass(), product);
      }
    }
    return List.copyOf(candidates.values());
  }

  /** Classic has no asynchronous send and no replication, and is run without AMQP. */
  boolean canRun(Workload workload) {
    if (workload.has(Trait.NO_PEERS)) {
      return this == POSTERN;
    }
    Setup setup = workload.setup();
    return this != CLASSIC
        || !(workload.has(Trait.ASYNCHRONOUS_SEND) || setup.isReplicated() || setup == Setup.AMQP);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
