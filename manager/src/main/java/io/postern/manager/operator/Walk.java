package io.postern.manager.operator;

import io.postern.manager.operator.Visitor.Next;
import io.postern.manager.queue.KeyScan;
import io.postern.manager.queue.MessageKey;
import io.postern.manager.queue.QueueContents;
import io.postern.manager.queue.QueueContents.Loan;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.LongJobs;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Shows the selected messages of a queue to a {@link Visitor} in the order of delivery, a batch in
 * each turn. Reads, selectors and searches of bodies run off the core's thread. It holds no message
 * back from consumers, so it passes over those that leave before their visit.
 *
 * <p>Owned by the core's thread.
 */
final class Walk {
  private static final int BATCH_MESSAGES = 128;

  private final Slicing slicing;
  private final QueueContents contents;
  private final Set<MessageState> states;
  private final Search search;
  private final Visitor visitor;
  private final Runnable checkStillAllowed;
  private final Consumer<@Nullable Refusal> done;
  private final ArrayDeque<MessageKey> ahead = new ArrayDeque<>();
  private final ArrayDeque<Match> batch = new ArrayDeque<>();
  private @Nullable KeyScan scan;
  private Runnable releaseBatch = () -> {};

  /**
   * What spreads a walk over turns and threads.
   *
   * @param batchBytes the most content in a batch, unless it is one long message
   */
  record Slicing(Host host, Scheduler scheduler, LongJobs jobs, int batchBytes) {}

  private record Match(MessageKey key, @Nullable Envelope message) {}

  /**
   * Makes a walk that has not started.
   *
   * @param checkStillAllowed runs before each batch, and ends the walk by throwing a refusal
   * @param done is given that refusal, or null
   */
  Walk(
      Slicing slicing,
      QueueContents contents,
      Set<MessageState> states,
      Search search,
      Visitor visitor,
      Runnable checkStillAllowed,
      Consumer<@Nullable Refusal> done) {
    this.slicing = slicing;
    this.contents = contents;
    this.states = states;
    this.search = search;
    this.visitor = visitor;
    this.checkStillAllowed = checkStillAllowed;
    this.done = done;
  }

  void startOver(KeyScan keys) {
    scan = keys;
    proceedSoon();
  }

  void startAt(MessageKey only) {
    ahead.add(only);
    proceedSoon();
  }

  private void proceedSoon() {
    slicing.scheduler().soon(this::proceed);
  }

  private void proceed() {
    try {
      checkStillAllowed.run();
    } catch (Refusal refusal) {
      done.accept(refusal);
      return;
    }
    if (!ahead.isEmpty()) {
      load(nextKeys());
    } else if (scan == null || scan.isOver()) {
      done.accept(null);
    } else {
      ahead.addAll(scan.nextSlice());
      proceedSoon();
    }
  }

  private boolean isSelected(MessageKey key) {
    return contents.has(key) && states.contains(contents.stateOf(key));
  }

  private List<MessageKey> nextKeys() {
    List<MessageKey> keys = new ArrayList<>();
    long bytes = 0;
    while (!ahead.isEmpty() && keys.size() < BATCH_MESSAGES) {
      MessageKey key = ahead.element();
      if (isSelected(key)) {
        bytes += needsContent() ? contents.sizeOf(key) : 0;
        if (bytes > slicing.batchBytes() && !keys.isEmpty()) {
          break;
        }
        keys.add(key);
      }
      ahead.remove();
    }
    return keys;
  }

  private boolean needsContent() {
    return visitor.needsContent() || !search.acceptsAll();
  }

  private void load(List<MessageKey> keys) {
    if (needsContent() && !keys.isEmpty()) {
      contents.borrow(keys, loan -> select(keys, loan));
    } else {
      visitAll(keys.stream().map(key -> new Match(key, null)).toList());
    }
  }

  private void select(List<MessageKey> keys, Loan loan) {
    List<Envelope> messages = loan.messages();
    // The operation's own allowance covers short messages, and consumers need the memory for reads.
    if (messages.size() == 1 && messages.get(0).size() > slicing.batchBytes()) {
      releaseBatch = loan.release();
    } else {
      loan.release().run();
    }
    if (messages.isEmpty()) {
      for (int i = keys.size() - 1; i >= 0; i--) {
        ahead.addFirst(keys.get(i));
      }
      proceedSoon();
    } else if (search.acceptsAll()) {
      visitAll(matches(keys, messages));
    } else {
      slicing.host().compute(() -> matches(keys, messages), this::visitAll);
    }
  }

  /** Any thread may call it. */
  private List<Match> matches(List<MessageKey> keys, List<Envelope> messages) {
    return IntStream.range(0, keys.size())
        .filter(i -> search.accepts(messages.get(i)))
        .mapToObj(i -> new Match(keys.get(i), messages.get(i)))
        .toList();
  }

  private void visitAll(List<Match> matches) {
    batch.addAll(matches);
    resume();
  }

  private void resume() {
    slicing.jobs().start(this::visitNext);
  }

  private boolean visitNext() {
    Match match = batch.poll();
    if (match == null) {
      endBatch();
      proceedSoon();
      return false;
    }
    Next next =
        isSelected(match.key())
            ? visitor.visit(match.key(), match.message(), this::resume)
            : Next.GO_ON;
    if (next == Next.STOP) {
      endBatch();
      done.accept(null);
    }
    return next == Next.GO_ON;
  }

  private void endBatch() {
    releaseBatch.run();
    releaseBatch = () -> {};
  }
}
