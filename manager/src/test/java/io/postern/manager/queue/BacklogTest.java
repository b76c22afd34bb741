package io.postern.manager.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.state.Log;
import io.postern.manager.state.Slots;
import io.postern.store.ChronicleJournal;
import io.postern.store.Journal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lanes, cursors, indexes and sort, against sorted lists. */
class BacklogTest {
  private static final long SEED = Long.getLong("postern.seed", 1);

  private final Random random = new Random(SEED);
  private final List<Integer> waiting = new ArrayList<>();
  private final List<Integer> taken = new ArrayList<>();
  private final MemoryBudget budget = MemoryBudget.unlimited();
  private ChronicleJournal journal;
  private Log log;
  private Slots slots;
  private Backlog backlog;
  private Comparator<Integer> deliveryOrder;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    System.out.println("backlog starts from -Dpostern.seed=" + SEED);
    journal = ChronicleJournal.open(folder);
    DurableState state =
        DurableState.load(
            journal,
            new Journal.JournalListener() {
              @Override
              public void advanced() {}

              @Override
              public void failed(Throwable cause) {}
            });
    log = new Log(state, journal, MemoryBudget.unlimited());
    slots = state.slots();
    backlog = new Backlog(slots, budget);
    deliveryOrder =
        Comparator.<Integer>comparingInt(slot -> -slots.priority(slot))
            .thenComparingLong(slots::sequence);
  }

  @AfterEach
  void close() throws IOException {
    journal.close();
  }

  @Test
  void keepsDeliveryOrderAndFindsIdsAsMessagesComeGoAndReturn() {
    for (int step = 0; step < 20_000; step++) {
      change();
      assertThat(backlog.size()).isEqualTo(waiting.size());
      assertThat(walk()).isEqualTo(waiting);
      assertThat(backlog.first()).isEqualTo(waiting.isEmpty() ? Slots.NONE : waiting.get(0));
      assertThat(backlog.oldest())
          .isEqualTo(
              waiting.stream().min(Comparator.comparingLong(slots::sequence)).orElse(Slots.NONE));
      if (step > 100) {
        int correlation = Envelope.hashOf("c" + random.nextInt(12));
        assertThat(lookUp(MessageFilter.IndexedId.CORRELATION, correlation))
            .isEqualTo(
                waiting.stream()
                    .filter(slot -> slots.correlationHash(slot) == correlation)
                    .toList());
        int id = id().hashCode();
        assertThat(lookUp(MessageFilter.IndexedId.MESSAGE, id))
            .isEqualTo(waiting.stream().filter(slot -> slots.idHash(slot) == id).toList());
      }
    }
  }

  @Test
  void aConsumersCursorMissesNothing() {
    Cursor cursor = new Cursor(true);
    Set<Integer> passed = new HashSet<>();
    for (int step = 0; step < 20_000; step++) {
      change();
      passed.retainAll(waiting);
      for (int looks = random.nextInt(3); looks > 0; looks--) {
        int next = backlog.cursors.next(cursor);
        assertThat(passed)
            .containsAll(next == Slots.NONE ? waiting : waiting.subList(0, waiting.indexOf(next)));
        if (next != Slots.NONE) {
          backlog.cursors.pass(cursor, next);
          passed.add(next);
        }
      }
    }
  }

  @Test
  void aConsumersCursorLooksAgainOnlyAtWhatReturns() {
    IntStream.range(0, 5000).forEach(i -> waiting.add(store()));
    waiting.forEach(slot -> backlog.insert(slot, slots.priority(slot)));
    Cursor cursor = new Cursor(true);
    assertThat(walk(cursor)).hasSize(5000);
    for (int round = 0; round < 50; round++) {
      Collections.shuffle(waiting, random);
      List<Integer> returned = waiting.subList(0, 1 + random.nextInt(200));
      returned.forEach(backlog::unlink);
      returned.forEach(slot -> backlog.insert(slot, slots.priority(slot)));
      assertThat(walk(cursor)).isEqualTo(returned.stream().sorted(deliveryOrder).toList());
    }
    assertThat(walk()).isEqualTo(waiting.stream().sorted(deliveryOrder).toList());
    waiting.forEach(backlog::unlink);
    assertThat(budget.usedBytes(MemoryUse.INDEXES) + budget.usedBytes(MemoryUse.STORED)).isZero();
  }

  @Test
  void anIndexThatIsBuiltWhileMessagesComeAndGoHasThemAll() {
    IntStream.range(0, 500).forEach(i -> insert(store()));
    IdIndex index = backlog.index(MessageFilter.IndexedId.CORRELATION);
    while (!index.isComplete()) {
      index.buildStep();
      change();
    }
    for (int id = 0; id < 12; id++) {
      int hash = Envelope.hashOf("c" + id);
      assertThat(lookUp(MessageFilter.IndexedId.CORRELATION, hash))
          .isEqualTo(waiting.stream().filter(s -> slots.correlationHash(s) == hash).toList());
    }
  }

  @Test
  void aBrowsersCursorShowsNoMessageTwiceAndEachThatStays() {
    Cursor cursor = new Cursor(false);
    Set<Long> shown = new HashSet<>();
    Set<Integer> wereAway = new HashSet<>();
    for (int step = 0; step < 20_000; step++) {
      change();
      wereAway.retainAll(waiting);
      wereAway.addAll(taken);
      int next = backlog.cursors.next(cursor);
      if (next != Slots.NONE) {
        assertThat(shown.add(slots.sequence(next))).isTrue();
        backlog.cursors.pass(cursor, next);
      } else {
        assertThat(waiting)
            .allMatch(slot -> wereAway.contains(slot) || shown.contains(slots.sequence(slot)));
      }
    }
    assertThat(shown).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 100, 10_000})
  void sortsWhatRecoveryGathersInAnyOrder(int count) {
    IntStream.range(0, count).forEach(i -> waiting.add(store()));
    Collections.shuffle(waiting.subList(0, count - count / 3), random);
    waiting.forEach(slot -> backlog.addUnsorted(slot, slots.priority(slot)));
    backlog.sort();
    waiting.sort(deliveryOrder);
    assertThat(walk()).isEqualTo(waiting);
    for (int step = 0; step < 50; step++) {
      change();
    }
    assertThat(walk()).isEqualTo(waiting);
  }

  private void change() {
    int choice = random.nextInt(10);
    if (choice < 3 && waiting.size() < 40) {
      insert(store());
    } else if (choice < 7 && !waiting.isEmpty()) {
      int slot = waiting.remove(random.nextInt(waiting.size()));
      backlog.unlink(slot);
      taken.add(slot);
    } else if (!taken.isEmpty()) {
      int slot = taken.remove(random.nextInt(taken.size()));
      if (random.nextBoolean()) {
        insert(slot);
      } else {
        log.write(new Removed(slot), false);
      }
    }
  }

  private void insert(int slot) {
    backlog.insert(slot, slots.priority(slot));
    waiting.add(slot);
    waiting.sort(deliveryOrder);
  }

  private MessageId id() {
    return new MessageId(1, 1, 1 + random.nextInt(30));
  }

  private int store() {
    String correlation = random.nextInt(4) == 0 ? null : "c" + random.nextInt(12);
    Descriptor descriptor =
        new Descriptor(
            id(),
            BodyType.NONE,
            false,
            9 * random.nextInt(3) / 2,
            0,
            0,
            0,
            Address.queue("Q"),
            null,
            correlation,
            null,
            "",
            "",
            0);
    Placement placement = new Placement(slots.reserve(), 1, log.state().nextSequence(), 0, 0);
    log.write(new Stored(List.of(placement), Envelope.encode(descriptor, Map.of(), null)), false);
    return placement.slot();
  }

  private List<Integer> walk() {
    return walk(new Cursor(false));
  }

  private List<Integer> walk(Cursor cursor) {
    List<Integer> found = new ArrayList<>();
    for (int slot = backlog.cursors.next(cursor);
        slot != Slots.NONE;
        slot = backlog.cursors.next(cursor)) {
      found.add(slot);
      backlog.cursors.pass(cursor, slot);
    }
    return found;
  }

  private List<Integer> lookUp(MessageFilter.IndexedId kind, int hash) {
    if (backlog.size() == 0) {
      return List.of();
    }
    IdIndex index = backlog.index(kind);
    while (!index.isComplete()) {
      index.buildStep();
    }
    return IntStream.iterate(
            index.next(hash, Slots.NONE),
            slot -> slot != Slots.NONE,
            slot -> index.next(hash, slot))
        .boxed()
        .toList();
  }
}
