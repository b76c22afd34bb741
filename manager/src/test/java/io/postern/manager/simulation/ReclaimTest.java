package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.postern.manager.definition.ObjectType;
import io.postern.store.DiskSpace;
import io.postern.store.Journal;
import io.postern.transport.Reason;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reclaiming always has room and always makes progress. The simulated journal cannot wait for
 * space, so any write that finds none fails these tests, as does a core that never comes to rest.
 */
class ReclaimTest {
  private static final int DISK_BYTES = 1_100_000;
  private static final List<String> QUEUES = List.of("A", "B", "C");
  private static final List<String> SUBSCRIPTIONS = List.of("S1", "S2");
  private static final Address TOPIC = Address.topic("news");

  @TempDir Path folder;
  private World world;
  private Node node;
  private Program sender;
  private int sends;

  /** For each queue and subscription, the messages that it must hold, by number. */
  private final Map<String, Map<Integer, Draft>> expected = new HashMap<>();

  private void start(long seed) {
    start(seed, 2000);
  }

  private void start(long seed, long cacheBytes) {
    world = new World(folder.resolve("seed" + seed), seed);
    node = world.start("QM1", cacheBytes);
    for (String queue : QUEUES) {
      node.define(ObjectType.QLOCAL, queue, "BOTHRESH=0");
      expected.put(queue, new HashMap<>());
    }
    for (String subscription : SUBSCRIPTIONS) {
      new Program(node).open(sourceOf(subscription)).die();
      expected.put(subscription, new HashMap<>());
    }
    connect();
  }

  private void connect() {
    node.disk().limitTo(DISK_BYTES);
    sender = new Program(node);
  }

  @AfterEach
  void stop() {
    world.close();
  }

  @Test
  void anyBacklogsThatFillTheDiskCanBeDrainedInAnyOrder() {
    long first = World.seed("ReclaimTest");
    for (long seed = first; seed < first + Integer.getInteger("postern.runs", 1); seed++) {
      start(seed);
      fill();
      for (int round = 0; round < 12; round++) {
        actAtRandom(world.random);
      }
      expected.keySet().stream().sorted().forEach(place -> take(place, Integer.MAX_VALUE));
      assertThat(expected.values()).allMatch(Map::isEmpty);
      assertThat(space().kept()).isLessThan(40_000);
      assertThat(send(Address.queue("A"), 100_000)).isTrue();
      world.close();
    }
  }

  private void actAtRandom(Random random) {
    List<String> places = expected.keySet().stream().sorted().toList();
    String place = places.get(random.nextInt(places.size()));
    switch (random.nextInt(5)) {
      case 0 -> fill();
      case 1 -> take(place, 1 + random.nextInt(60));
      case 2 -> cutPowerWhileCopying(place);
      case 3 -> takeAndGiveBack(random.nextBoolean() ? "A" : "B", 20);
      default -> {
        for (int i = 0; i < 20; i++) {
          send(Address.queue("C"), random.nextInt(2000));
          take("C", 1);
        }
      }
    }
  }

  @Test
  void goesOnWhileSendsThatWaitForItHoldTheMemoryForLongMessages() {
    world = new World(folder, 1);
    node = world.start("QM1", 2000, Hardware.cramped(1));
    node.define(ObjectType.QLOCAL, "A");
    node.define(ObjectType.QLOCAL, "B");
    Draft parked = Draft.to("A", 0);
    parked.bodyBytes = 2 * node.budget().longMessageBytes();
    Program program = new Program(node).send(parked).open("B");
    Journal journal = node.core().log().journal();
    int parkedIn = journal.currentSegment();
    node.budget().charge(MemoryUse.LONG_MESSAGES, node.budget().freeBytes() - parked.bodyBytes / 2);

    for (int i = 1; i <= 100; i++) {
      Draft passing = Draft.to("B", i);
      passing.bodyBytes = 500;
      assertThat(program.send(passing).get(1)).hasSize(1);
      program.settle(SettleAction.ACKNOWLEDGE);
    }

    assertThat(journal.oldestSegment()).isGreaterThan(parkedIn);
  }

  @Test
  void aLongMessageIsMovedThoughTheDiskCannotHoldItTwice() {
    start(1);
    assertThat(send(Address.queue("A"), 130_000)).isTrue();
    while (send(Address.queue("B"), 3000)) {
      assertThat(sends).isLessThan(1000);
    }
    take("B", 10);
    assertThat(space().forRecords()).isLessThan(130_000);
    passEverySegment();
    node.cutPower();
    connect();
    take("A", 1);
    assertThat(expected.get("A")).isEmpty();
  }

  @Test
  void aLongMessageInAnOpenTransactionHoldsNoSegment() {
    start(1);
    Draft draft = draft(Address.queue("A"), 20_000);
    Program slow = new Program(node).sendInTransaction(draft);
    passEverySegment();
    slow.settle(SettleAction.COMMIT);
    node.cutPower();
    assertThat(Program.empty(node, "A")).map(Envelope::bytes).containsExactly(bytesOf(draft));
  }

  @Test
  void aPublicationIsCopiedOnceForAllItsSubscribers() {
    start(1);
    for (int i = 0; i < 20; i++) {
      assertThat(send(TOPIC, i % 2 == 0 ? 200 : 5000)).isTrue();
    }
    long live = node.core().log().state().usage().liveBytes();
    passEverySegment();
    assertThat(node.core().log().state().usage().liveBytes()).isCloseTo(live, within(1000L));
  }

  @Test
  void endlessRedeliveryOnAFullDiskIsReclaimed() {
    start(1);
    while (send(Address.queue("A"), 400)) {
      assertThat(sends).isLessThan(5000);
    }
    long written = space().written();
    int newest = journal().currentSegment();
    while (journal().oldestSegment() <= newest) {
      takeAndGiveBack("A", 200);
      assertThat(space().written() - written).isLessThan(3L * DISK_BYTES);
    }
    take("A", Integer.MAX_VALUE);
    assertThat(expected.get("A")).isEmpty();
  }

  @Test
  void deliveriesAndSendsWaitRatherThanTakeTheRoomForCopies() {
    start(1, DISK_BYTES);
    while (send(Address.queue("A"), 400)) {
      assertThat(sends).isLessThan(5000);
    }
    MemoryAccount reads = exhaust(MemoryUse.READS);
    Program consumer;
    do {
      consumer = new Program(node).open("A");
      consumer.tell(new Credit(1, 1, 200, Integer.MAX_VALUE));
      world.settle();
      if (!consumer.deliveries.isEmpty()) {
        consumer.closeConsumer().die();
      }
    } while (!consumer.deliveries.isEmpty());
    assertThat(space().forRecords()).isNegative();
    assertThat(space().forCopies()).isPositive();
    sender.heard.clear();
    sender.tell(
        new Send(1, sender.next(), ++sends, true, Draft.to("B", 0).nonPersistent().encode()));
    world.settle();
    assertThat(sender.heard).isEmpty();

    reads.set(0);
    world.settle();
    assertThat(sender.heard).isNotEmpty();
    assertThat(consumer.deliveries).hasSize(200);
  }

  @Test
  void aSendWaitsForRoomThatIsBeingReclaimedButNotForEver() {
    start(1, DISK_BYTES);
    for (int i = 0; send(Address.queue(QUEUES.get(i % 2)), 2000); i++) {
      assertThat(sends).isLessThan(1000);
    }
    MemoryAccount reads = exhaust(MemoryUse.READS);
    take("B", 30);
    Program patient = new Program(node);
    Program unlucky = new Program(node);
    unlucky.tell(new Send(1, unlucky.next(), 1, false, draft(TOPIC, 5000).encode()));
    world.pass(9000);
    assertThat(unlucky.heard).noneMatch(Refused.class::isInstance);
    world.pass(1100);
    assertThat(unlucky.heard).last().isInstanceOf(Refused.class);

    reads.set(0);
    world.settle();
    patient.send(draft(TOPIC, 5000));
  }

  @Test
  void aReadThatWaitsForMemoryHoldsNoSegment() {
    start(1);
    node.disk().limitTo(Long.MAX_VALUE);
    Draft draft = draft(Address.queue("A"), 530_000);
    new Program(node).send(draft);
    MemoryAccount longMessages = exhaust(MemoryUse.LONG_MESSAGES);
    Program consumer = new Program(node).open("A");
    consumer.tell(new Credit(1, 1, 1, Integer.MAX_VALUE));
    node.disk().limitTo(node.disk().usedBytes() + 500_000);
    passEverySegment();
    assertThat(consumer.deliveries).isEmpty();

    longMessages.set(0);
    world.settle();
    assertThat(consumer.deliveries)
        .map(sent -> sent.message().bytes())
        .containsExactly(bytesOf(draft));
  }

  /** Takes all the memory of one use, so that whoever needs some has to wait. */
  private MemoryAccount exhaust(MemoryUse use) {
    MemoryBudget budget = node.core().log().budget();
    MemoryAccount account = budget.account(use);
    account.set(budget.limitBytes(use));
    return account;
  }

  /** Sends and consumes, and is never refused, until every segment that exists now has gone. */
  private void passEverySegment() {
    int newest = journal().currentSegment();
    for (int passed = 0; journal().oldestSegment() <= newest; passed++) {
      assertThat(passed).as("messages passed, with no end to reclaiming").isLessThan(300);
      assertThat(send(Address.queue("C"), 2000)).isTrue();
      take("C", 1);
    }
  }

  /** Sends until it is refused, which must not be for garbage. */
  private void fill() {
    Random random = world.random;
    Address to;
    do {
      to = random.nextInt(6) == 0 ? TOPIC : Address.queue(QUEUES.get(random.nextInt(2)));
    } while (send(to, random.nextInt(random.nextInt(8) == 0 ? 12_000 : 1000)));
    long held =
        expected.values().stream()
            .flatMap(messages -> messages.values().stream())
            .distinct()
            .mapToLong(draft -> draft.encode().size())
            .sum();
    assertThat(held).as("messages on a full disk").isGreaterThan(space().kept() * 3 / 4);
  }

  private void cutPowerWhileCopying(String place) {
    take(place, 20);
    int oldest = journal().oldestSegment();
    // Until the cut, these are ordinary traffic. They come without a wait, so copying overlaps.
    for (int i = 0; i < 20; i++) {
      sender.tell(
          new Send(
              1,
              sender.next(),
              ++sends,
              false,
              draft(Address.queue("C"), 1500).nonPersistent().encode()));
    }
    int last = oldest + world.random.nextInt(5);
    while (journal().oldestSegment() <= last && world.step()) {
      assertThat(space().forCopies()).isPositive();
    }
    node.cutPower();
    connect();
  }

  private Draft draft(Address to, int bodyBytes) {
    Draft draft = new Draft(++sends, to).priority(world.random.nextInt(10));
    draft.bodyBytes = bodyBytes;
    return draft;
  }

  /** False means that the disk is full. */
  private boolean send(Address to, int bodyBytes) {
    Draft draft = draft(to, bodyBytes);
    if (sender.ask(new Send(1, sender.next(), sends, false, draft.encode()))
        instanceof Refused refused) {
      assertThat(refused.reason()).isEqualTo(Reason.Q_SPACE_NOT_AVAILABLE);
      return false;
    }
    for (String place : to.equals(TOPIC) ? SUBSCRIPTIONS : List.of(to.name())) {
      expected.get(place).put(draft.number, draft);
    }
    return true;
  }

  private void take(String place, int most) {
    Program consumer = new Program(node).open(sourceOf(place));
    int count = Math.min(most, expected.get(place).size());
    List<Envelope> taken = consumer.get(most);
    assertThat(taken).hasSize(count);
    for (Envelope message : taken) {
      Draft sent = expected.get(place).remove(Draft.numberOf(message));
      assertThat(message.bytes()).isEqualTo(bytesOf(sent));
    }
    consumer.settle(SettleAction.ACKNOWLEDGE).die();
  }

  private void takeAndGiveBack(String queue, int most) {
    Program consumer = new Program(node).open(sourceOf(queue));
    consumer.get(most);
    consumer.die();
    world.pass(120_000);
    sender = new Program(node);
  }

  private static byte[] bytesOf(Draft draft) {
    return draft.encode().bytes();
  }

  private static Source sourceOf(String place) {
    return QUEUES.contains(place)
        ? Source.consuming(Address.queue(place), "")
        : new Source(TOPIC, Source.Mode.SHARED_DURABLE, "", place, false);
  }

  private Journal journal() {
    return node.core().log().journal();
  }

  private DiskSpace space() {
    return journal().space();
  }
}
