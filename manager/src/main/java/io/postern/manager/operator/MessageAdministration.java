package io.postern.manager.operator;

import io.postern.manager.operator.Visitor.Next;
import io.postern.manager.operator.Walk.Slicing;
import io.postern.manager.queue.KeyScan;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.MessageKey;
import io.postern.manager.queue.QueueContents;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.LongJobs;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Plural;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.Utf8;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.frame.ManagerFrame.Imported;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts an operator's operations on messages, within their share of memory. Each method throws a
 * refusal if its operation cannot start, and otherwise replies, often in a later turn.
 *
 * <p>Owned by the core's thread.
 */
public final class MessageAdministration {
  private static final Logger LOG = LoggerFactory.getLogger(MessageAdministration.class);

  /** An operation holds a batch, a window of keys and its result, each about a batch's size. */
  private static final int BATCHES_PER_OPERATION = 3;

  /** These shares do not depend on the budget's other uses, so that a full heap can be purged. */
  private static final int ADMINISTRATORS_SHARE = 8;

  private static final int OTHERS_SHARE = 16;

  private final Log log;
  private final Slicing slicing;
  private final Places places;
  private final MessageWriter writer;
  private final Imports imports;
  private final MemoryAccount memory;
  private final int windowSize;
  private final int run;

  public MessageAdministration(
      Log log, Host host, Scheduler scheduler, LongJobs jobs, Places places, MessageWriter writer) {
    this.log = log;
    this.places = places;
    this.writer = writer;
    slicing = new Slicing(host, scheduler, jobs, log.budget().longMessageBytes());
    imports = new Imports(log, scheduler, jobs, writer);
    memory = log.budget().account(MemoryUse.HANDLES);
    windowSize = Math.max(1, slicing.batchBytes() / 2 / KeyScan.KEY_BYTES);
    run = writer.newMessageId().toString().hashCode(); // No two runs make the same id.
  }

  /**
   * Lists a page of messages.
   *
   * @param after the key at which the page before ended, or empty
   */
  public void list(
      Operator operator,
      MessageSelection selection,
      String after,
      int limit,
      int maxBodyBytes,
      Reply<MessagePage> reply) {
    Selected selected = new Selected(operator, selection, () -> operator.checkSee(selection));
    Listing listing =
        new Listing(selected.contents, Math.max(1, limit), maxBodyBytes, slicing.batchBytes());
    selected.walk(
        after.isEmpty() ? null : MessageKey.parse(after),
        limit + 1L,
        listing,
        () -> listing.page(selected.mark),
        reply);
  }

  /** Reads all of the first selected message. */
  public void read(Operator operator, MessageSelection selection, Reply<Optional<Envelope>> reply) {
    First first = new First();
    new Selected(operator, selection, () -> operator.checkSee(selection))
        .walk(null, 1, first, () -> Optional.ofNullable(first.found), reply);
  }

  private static final class First implements Visitor {
    private @Nullable Envelope found;

    @Override
    public boolean needsContent() {
      return true;
    }

    @Override
    public Next visit(MessageKey key, @Nullable Envelope message, Runnable resume) {
      found = message;
      return Next.STOP;
    }
  }

  /**
   * Acts on up to a limit of the selected messages that are there now.
   *
   * @param countOnly whether to change nothing, and reply with what the action would do
   * @return how many messages it has taken so far
   */
  public LongSupplier act(
      Operator operator,
      MessageAction action,
      MessageSelection selection,
      long limit,
      boolean countOnly,
      Reply<ActionResult> reply) {
    Selected selected = new Selected(operator, selection, () -> operator.checkRemove(selection));
    Address target = action.target();
    if (target != null) {
      operator.checkPut(target, null);
      writer.routeTo(target);
    }
    Action visitor =
        new Action(writer, selected.contents, operator, action, selected.mark, limit, countOnly);
    String verb = action.kind().participle();
    Reply<ActionResult> logged =
        countOnly
            ? reply
            : new Reply<>(
                    reply.answered(),
                    why ->
                        reply
                            .refused()
                            .accept(
                                why.reason()
                                    .because(
                                        "After %s were %s: %s"
                                            .formatted(visitor.done(), verb, why.text()))))
                .after(
                    () ->
                        LOG.info(
                            "{}",
                            Printable.of(
                                "By %s: %s %s from %s%s"
                                    .formatted(
                                        operator.user(),
                                        verb,
                                        Plural.of(visitor.done(), "message"),
                                        selection.place(),
                                        target == null ? "" : " to " + target))));
    selected.walk(null, windowSize, visitor, visitor::result, logged);
    return visitor::done;
  }

  /** Puts messages of an export, as they are. */
  public void importMessages(Operator operator, ImportMessages request, Reply<Imported> reply) {
    operator.checkAdministers("import messages, since they keep their senders' names");
    Address queue = writer.routeTo(request.queue()).target();
    long bytes = request.leading().stream().mapToLong(Envelope::size).sum();
    imports.start(operator, request, queue, charge(operator, bytes, reply));
  }

  /** Sends a new text message, with the default persistence and priority of its destination. */
  public void send(Operator operator, Address to, String text, Reply<MessageId> reply) {
    operator.checkPut(to, null);
    Route route = writer.routeTo(to);
    Descriptor descriptor =
        new Descriptor(
            writer.newMessageId(),
            BodyType.TEXT,
            route.persistent(),
            route.priority(),
            slicing.scheduler().nowMs(),
            0,
            0,
            to,
            null,
            null,
            null,
            operator.user(),
            "MQSC",
            0);
    Envelope message = Envelope.encode(descriptor, Map.of(), ByteBuffer.wrap(Utf8.encode(text)));
    Runnable put =
        () -> {
          try {
            RoutedMessage routed = writer.prepare(message, to);
            writer.capacity().checkNew(routed, false);
            writer.put(routed, () -> {});
          } catch (Refusal refusal) {
            reply.refused().accept(refusal);
            return;
          }
          reply.answered().accept(descriptor.id());
        };
    writer.whenReady(message, to, put, () -> {});
  }

  /** Charges an operation until its reply, or refuses it. A lone one always has room. */
  private <T> Reply<T> charge(Operator operator, long extraBytes, Reply<T> reply) {
    long bytes = (long) BATCHES_PER_OPERATION * slicing.batchBytes() + extraBytes;
    long limit =
        log.budget().totalBytes() / (operator.administers() ? ADMINISTRATORS_SHARE : OTHERS_SHARE);
    if (memory.bytes() > 0 && memory.bytes() + bytes > limit) {
      throw Reason.HANDLE_NOT_AVAILABLE.because(
          "Other operations on messages hold all the memory for them. Try again when they have ended");
    }
    memory.add(bytes);
    return reply.after(() -> memory.add(-bytes));
  }

  /** A selection whose operator has authority, and whose queue exists. */
  private final class Selected {
    private final Operator operator;
    private final MessageSelection selection;
    private final Runnable checkAuthority;
    private final QueueContents contents;
    private final Mark mark;

    Selected(Operator operator, MessageSelection selection, Runnable checkAuthority) {
      checkAuthority.run();
      this.operator = operator;
      this.selection = selection;
      this.checkAuthority = checkAuthority;
      contents = places.find(selection, operator);
      mark =
          selection.upTo().isEmpty()
              ? new Mark(run, log.state().nextSequence() - 1, Mark.NOT_COUNTED)
              : Mark.parse(selection.upTo(), run);
    }

    /** Starts the walk. The window is no larger than the visitor wants, if every message counts. */
    <T> void walk(
        @Nullable MessageKey after,
        long wanted,
        Visitor visitor,
        Supplier<T> result,
        Reply<T> reply) {
      MessageKey only = selection.key().isEmpty() ? null : MessageKey.parse(selection.key());
      Search search = new Search(selection);
      Reply<T> charged = charge(operator, MessageFilter.heapBytesOf(selection.selector()), reply);
      Walk walk =
          new Walk(
              slicing,
              contents,
              selection.states(),
              search,
              visitor,
              this::checkStillAllowed,
              refusal -> {
                if (refusal == null) {
                  charged.answered().accept(result.get());
                } else {
                  charged.refused().accept(refusal);
                }
              });
      if (only != null) {
        walk.startAt(only);
      } else {
        boolean takesAll = search.acceptsAll() && selection.isInAnyState();
        int window = takesAll ? (int) Math.max(1, Math.min(wanted, windowSize)) : windowSize;
        long lastSequence = Math.min(mark.lastSequence(), log.state().nextSequence() - 1);
        walk.startOver(contents.scan(after, lastSequence, window));
      }
    }

    private void checkStillAllowed() {
      if (!operator.present().getAsBoolean()) {
        throw Reason.CONNECTION_BROKEN.because("The operator's connection has ended");
      }
      if (contents.queue().isDeleted()) {
        throw Reason.UNKNOWN_OBJECT_NAME.because(
            "The " + selection.place() + " has been cleared or deleted");
      }
      checkAuthority.run();
    }
  }
}
