package io.postern.manager.repair;

import static io.postern.manager.definition.Attribute.BOTHRESH;
import static io.postern.manager.definition.ObjectType.QLOCAL;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.sorting.IndirectSort;
import io.postern.manager.catalog.CatalogEntry;
import io.postern.manager.definition.Definition;
import io.postern.manager.restore.OfflineWriter;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.topic.StoredSubscription;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.store.ProgressListener;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Makes the state recovered from a damaged journal consistent, and writes it as a new journal. A
 * message whose queue is lost goes to a salvage queue. A branch or batch whose slots may now hold
 * other messages is dropped. One thread owns it, for one use.
 */
final class Salvage {
  private static final String PREFIX = "SALVAGED.";

  private final RecoveredState recovered;
  private final DurableState state;
  private final RecoveredRegisters registers;
  private final List<String> notes = new ArrayList<>();

  /** How many queues and subscriptions had each id. Only an id with one owner is kept. */
  private final IntIntHashMap owners = new IntIntHashMap();

  /** The slots that were sent in a branch that cannot be kept. */
  private final IntHashSet undecided = new IntHashSet();

  private final IntHashSet unreadable = new IntHashSet();
  private final Map<String, CatalogEntry> salvageQueues = new HashMap<>();
  private final Map<String, Long> salvaged = new TreeMap<>();
  private int lastId;

  Salvage(RecoveredState recovered, RecoveredRegisters registers) {
    this.recovered = recovered;
    this.registers = registers;
    state = recovered.state();
  }

  List<String> notes() {
    return notes;
  }

  void writeTo(Path folder, ProgressListener progress) throws IOException {
    int[] order = inJournalOrder();
    findUnreadable(order, progress);
    repairQueues();
    repairBranches();
    repairBatches();
    if ((recovered.hasGaps() || !notes.isEmpty()) && registers.forgetDuplicateKeys()) {
      note("All duplicate ids are forgotten, so that lost messages can be sent again.");
    }
    try (OfflineWriter writer = new OfflineWriter(folder)) {
      eachMessage(
          order,
          progress,
          sharers -> {
            if (!unreadable.contains(sharers[0])) {
              List<Placement> placements = Arrays.stream(sharers).mapToObj(this::place).toList();
              Envelope message = recovered.message(sharers[0]);
              writer.write(new Stored(placements, message), message.size());
            }
          });
      for (var entry : registers.entries()) {
        writer.write(entry, entry.value().length);
      }
      writer.force();
    }
    salvaged.forEach((queue, count) -> note("Messages set aside on queue %s: %,d.", queue, count));
    if (!registers.hasIdentity()) {
      note("The queue manager's identity was lost. Give --name at its first start.");
    }
  }

  private int[] inJournalOrder() {
    return IndirectSort.mergesort(
        state.takenSlots().toArray(), (a, b) -> Long.compare(position(a), position(b)));
  }

  private long position(int slot) {
    return state.fragments(slot).first();
  }

  private int size(int slot) {
    return state.messages().size(slot);
  }

  private interface MessageAction {
    void take(int[] sharers) throws IOException;
  }

  /** A publication is one message in several slots, and stays one record. */
  private void eachMessage(int[] order, ProgressListener progress, MessageAction step)
      throws IOException {
    long total = Arrays.stream(order).mapToLong(this::size).sum();
    long done = 0;
    int from = 0;
    for (int to = 1; to <= order.length; to++) {
      done += size(order[to - 1]);
      if (to == order.length || position(order[to]) != position(order[from])) {
        step.take(Arrays.copyOfRange(order, from, to));
        progress.reached(done, total);
        from = to;
      }
    }
  }

  private void findUnreadable(int[] order, ProgressListener progress) throws IOException {
    eachMessage(
        order,
        progress,
        sharers -> {
          try {
            recovered.message(sharers[0]);
          } catch (IOException e) {
            unreadable.addAll(sharers);
            note("A message of %,d bytes is lost (%s).", size(sharers[0]), e);
          }
        });
  }

  /** Two queues share an id if a gap hides the deletion of one. Their messages are then mixed. */
  private void repairQueues() {
    registers.queueIds().forEach(id -> owners.addTo(id, 1));
    for (CatalogEntry queue : registers.queues()) {
      if (owners.get(queue.queueId()) > 1) {
        defineEmpty(queue.definition());
        note("The messages of queue %s cannot be told from another's.", queue.definition().name());
      }
    }
    for (StoredSubscription one : registers.subscriptions()) {
      if (owners.get(one.queueId()) > 1) {
        registers.forget(one);
        note(
            "Subscription %s cannot be told from another, and is gone.",
            one.source().subscription());
      }
    }
  }

  private CatalogEntry defineEmpty(Definition definition) {
    do {
      lastId++;
    } while (owners.containsKey(lastId));
    CatalogEntry queue = new CatalogEntry(definition, lastId);
    registers.define(queue);
    return queue;
  }

  private void repairBranches() {
    for (PreparedBranch branch : registers.branches()) {
      long position = registers.positionOf(branch);
      if (!areIntact(branch.sent().toArray(), position)
          || !areIntact(branch.taken().toArray(), position)) {
        registers.forget(branch);
        Arrays.stream(branch.sent().toArray())
            .filter(slot -> recovered.stillHolds(slot, position))
            .forEach(undecided::add);
        note(
            "XA branch %s has lost messages or was completed, and is gone. What is left of its sends"
                + " is on %sXA, and what it took is back on its queues.",
            branch.id(), PREFIX);
      }
    }
  }

  private void repairBatches() {
    if (!areIntact(registers.slotsInDoubt().toArray(), registers.positionOfOldestBatch())) {
      registers.forgetBatches();
      note("The messages that channels had in doubt are back on their transmission queues.");
    }
  }

  private boolean areIntact(int[] held, long namedAt) {
    return Arrays.stream(held)
        .allMatch(slot -> recovered.stillHolds(slot, namedAt) && !unreadable.contains(slot));
  }

  private Placement place(int slot) {
    Placement was = state.placement(slot);
    int queue = was.queue();
    if (undecided.contains(slot) || owners.get(queue) != 1) {
      CatalogEntry salvageQueue =
          salvageQueues.computeIfAbsent(
              undecided.contains(slot) ? "XA" : "" + queue, this::salvageQueue);
      salvaged.merge(salvageQueue.definition().name(), 1L, Long::sum);
      queue = salvageQueue.queueId();
    }

    return was.onQueue(queue);
  }

  private CatalogEntry salvageQueue(String suffix) {
    String name = PREFIX + suffix;
    for (int next = 2; registers.isDefined(Definition.of(QLOCAL, name)); next++) {
      name = PREFIX + suffix + "." + next;
    }
    return defineEmpty(Definition.of(QLOCAL, name).with(BOTHRESH, 0));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void note(String format, Object... arguments) {
    notes.add(String.format(Locale.ROOT, format, arguments));
  }
}
