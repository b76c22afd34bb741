package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Every kind of flow at once, through a {@link Site}. */
final class Load implements AutoCloseable {
  private final Site site;
  private final Map<String, Flow> flows = new LinkedHashMap<>();

  Load(Site site) {
    this.site = site;
  }

  void start() throws JMSException {
    traffic(
        "sends and transactions", new Traffic.Pace(100, 5000, 0, 10), "ORDERS", "ORDERS", 1, 1, 7);
    traffic("long messages", new Traffic.Pace(2, 4, 2_500_000, 300), "LONG", "LONG", 1);
    traffic("channels", new Traffic.Pace(20, 200, 0, 30), "OUT", "RETURNED", 5);
    flows.put("automatic acknowledgement", new AutoAcknowledged(site.url(), "AUTO"));
    flows.put("XA", new Branches(site.url(), "BRANCHES"));
  }

  /** In place of {@link #start}, since it uses the same queues. */
  void startAmqp() {
    int follower = site.othersThan(site.leader()).get(0).number;
    flows.put("AMQP with failover", new AmqpFailover(site.network.addressOf(follower)));
    flows.put("AMQP transactions", new AmqpTransfers(site));
  }

  private void traffic(String name, Traffic.Pace pace, String to, String from, int... batches) {
    Traffic traffic = new Traffic(pace);
    flows.put(name, traffic);
    IntStream.of(batches).forEach(batch -> traffic.send(site.url(), to, batch));
    traffic.receive(site.url(), from);
    traffic.allow(Long.MAX_VALUE);
  }

  /** Waits until every flow has had a new call confirmed, and has received more. */
  void awaitProgress() throws Exception {
    long nowNs = System.nanoTime();
    Map<String, Long> before = received();
    for (Map.Entry<String, Flow> named : flows.entrySet()) {
      Flow flow = named.getValue();
      awaitThat(
          named.getKey(),
          () ->
              flow.lastConfirmedCallNs() - nowNs > 0
                  && flow.received() > before.get(named.getKey()));
    }
  }

  /** Waits for a condition, and passes on at once what a flow finds wrong. */
  void awaitThat(String what, BooleanSupplier condition) throws Exception {
    await(what)
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(20))
        .pollInSameThread()
        .until(
            () -> {
              site.machines.forEach(Machine::checkAlive);
              for (Flow flow : flows.values()) {
                flow.check();
              }
              return condition.getAsBoolean();
            });
  }

  /** Watches for longer than a leader takes to notice that it has lost its majority. */
  void assertNothingIsConfirmed() throws Exception {
    long nowNs = System.nanoTime();
    Thread.sleep(2600);
    flows.forEach(
        (name, flow) ->
            assertThat(flow.lastConfirmedCallNs() - nowNs)
                .as("a minority confirmed %s", name)
                .isNegative());
  }

  Map<String, Long> received() {
    Map<String, Long> counts = new LinkedHashMap<>();
    flows.forEach((name, flow) -> counts.put(name, flow.received()));
    return counts;
  }

  void finish() throws Exception {
    for (Flow flow : flows.values()) {
      flow.finish();
    }
  }

  @Override
  public void close() {
    flows.values().forEach(Flow::close);
  }
}
