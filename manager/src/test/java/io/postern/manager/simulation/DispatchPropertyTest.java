package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.DeliveryOutcome;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Consumers with all kinds of selector come, go, take and roll back at random. Each must be given
 * the first message that it may have, and none that has credit may be left beside such a message.
 */
class DispatchPropertyTest {
  private static final List<String> SELECTORS =
      List.of(
          "",
          "n = 0",
          "n = 1",
          "n > 1",
          "JMSCorrelationID = 'c0'",
          "JMSCorrelationID = 'c1' AND n <> 2");

  /** The messages that wait, in delivery order. */
  private final TreeMap<Long, Envelope> waiting = new TreeMap<>();

  private final Map<Object, Client> owners = new HashMap<>();
  private final List<Client> clients = new ArrayList<>();
  private Node node;
  private Random random;
  private int puts;
  private int deliveries;

  private final class Client {
    final Taker taker = new Taker(node, "Q", SELECTORS.get(random.nextInt(SELECTORS.size())));
    final List<Envelope> out = new ArrayList<>();

    Client() {
      taker.onDelivery = this::check;
    }

    Envelope firstForIt() {
      return waiting.values().stream()
          .filter(message -> owners.getOrDefault(groupOf(message), this) == this)
          .filter(taker::accepts)
          .findFirst()
          .orElse(null);
    }

    void check(Envelope message) {
      assertThat(firstForIt()).isNotNull();
      assertThat(message.id()).isEqualTo(firstForIt().id());
      out.add(waiting.remove(placeOf(message)));
      if (message.grouped()) {
        owners.put(groupOf(message), this);
      }
      deliveries++;
    }

    void settle(boolean keep) {
      if (keep) {
        taker.acknowledge();
      } else {
        taker.giveBack(DeliveryOutcome.BACKED_OUT);
        out.forEach(message -> waiting.put(placeOf(message), message));
      }
      out.clear();
    }

    void close() {
      settle(random.nextBoolean());
      taker.close();
      owners.values().removeIf(owner -> owner == this);
      clients.remove(this);
    }
  }

  private static Object groupOf(Envelope message) {
    return message.property("JMSXGroupID");
  }

  private static long placeOf(Envelope message) {
    return Draft.numberOf(message) - ((long) message.priority() << Integer.SIZE);
  }

  @ParameterizedTest
  @CsvSource({"16777216, false", "0, false", "16777216, true"})
  void eachConsumerGetsTheFirstMessageThatItMayHave(
      long cacheBytes, boolean noRoomForIndexes, @TempDir Path folder) {
    try (World world = new World(folder, World.seed("random dispatch"))) {
      random = world.random;
      node = world.start("QM1", cacheBytes);
      node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=0", "BOTHRESH=0");
      MemoryBudget budget = node.core().log().budget();
      long others = noRoomForIndexes ? budget.limitBytes(MemoryUse.INDEXES) - 1500 : 0;
      budget.charge(MemoryUse.INDEXES, others);
      for (int round = 0; round < 3000; round++) {
        for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
          change();
        }
        world.settle();
        assertThat(clients)
            .allMatch(client -> client.taker.credit == 0 || client.firstForIt() == null);
      }
      assertThat(deliveries).isGreaterThan(1000);

      List.copyOf(clients).forEach(Client::close);
      assertThat(Program.numbersOn(node, "Q"))
          .isEqualTo(waiting.values().stream().map(Draft::numberOf).toList());
      assertThat(budget.usedBytes(MemoryUse.INDEXES)).isEqualTo(others);
      assertThat(budget.usedBytes(MemoryUse.HELD)).isZero();
    }
  }

  private void change() {
    int choice = random.nextInt(20);
    if (choice < 7) {
      put();
    } else if (clients.isEmpty() || (choice == 7 && clients.size() < 6)) {
      clients.add(new Client());
    } else {
      Client client = clients.get(random.nextInt(clients.size()));
      if (choice == 8 && random.nextBoolean()) {
        client.close();
      } else if (choice < 15) {
        client.taker.want(random.nextInt(8));
      } else {
        client.settle(random.nextBoolean());
      }
    }
  }

  private void put() {
    Draft draft = Draft.to("Q", ++puts).nonPersistent().with("n", random.nextInt(4));
    draft.priority = random.nextInt(3);
    if (random.nextInt(3) == 0) {
      draft.with("JMSXGroupID", "g" + random.nextInt(4));
    }
    Envelope message = draft.encode();
    waiting.put(placeOf(message), message);
    Taker.put(node, draft);
  }
}
