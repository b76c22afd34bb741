package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.simulation.History.Copy;
import io.postern.manager.simulation.History.State;
import io.postern.manager.simulation.History.Unit;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Release;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.net.Transport;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * A client's side of the protocol, for one session with one consumer. It writes in the history what
 * it does and is told.
 */
final class ClientSession implements Transport.Listener {
  final int number;
  final Node node;
  final String place;
  final String selector;
  Unit unit;
  long sequence;
  long lastingSequence;

  private final History history;
  private final UUID id;
  private final ArrayDeque<Deliver> prefetched = new ArrayDeque<>();
  private Wire wire;
  private boolean welcomed;
  private boolean releasing;
  private Consumer<ManagerFrame> onAnswer;
  private Send unanswered;
  private long takenTag;
  private int credit;

  ClientSession(int number, Node node, History history, String place, String selector) {
    this.number = number;
    this.node = node;
    this.history = history;
    this.place = place;
    this.selector = selector;
    id = node.world.newId();
  }

  boolean hasTransport() {
    return wire != null;
  }

  boolean awaitsAnswer() {
    return onAnswer != null;
  }

  boolean hasPrefetched() {
    return !prefetched.isEmpty();
  }

  boolean needsCredit() {
    return credit + prefetched.size() < 2;
  }

  void grant(int messages) {
    credit += messages;
    tell(new Credit(1, 1, messages, 1 << 20));
  }

  private Unit open() {
    unit = unit != null ? unit : history.begin(number);
    return unit;
  }

  Draft draft() {
    return Workload.draft(++history.messages, node);
  }

  void sendInTransaction(Draft draft) {
    history.sent(draft, open(), node.restarts);
    tell(new Send(1, 0, ++sequence, true, draft.encode()));
  }

  void sendAlone(Draft draft) {
    history.sent(draft, open(), node.restarts);
    unanswered = new Send(1, 1, ++sequence, false, draft.encode());
    unit.state = State.IN_DOUBT;
    send();
  }

  private void send() {
    ask(
        unanswered,
        ManagerFrame.class,
        answer -> {
          boolean sent = isDone(answer);
          lastingSequence = sent && unanswered.message().persistent() ? sequence : lastingSequence;
          unanswered = null;
          close(sent ? State.COMMITTED : State.ROLLED_BACK);
        });
  }

  /** Whether a send or a commit took effect. Only a lack of room may refuse one. */
  private boolean isDone(ManagerFrame answer) {
    if (answer instanceof Refused refused && node.hardware.isCramped() && !unit.sent.isEmpty()) {
      assertThat(refused.reason())
          .isIn(Reason.Q_SPACE_NOT_AVAILABLE, Reason.BACKED_OUT, Reason.CALL_INTERRUPTED);
      Stream.of("heap", "disk")
          .filter(lack -> refused.text().contains("The " + lack))
          .forEach(lack -> node.world.count("refused for " + lack));
      return false;
    }
    assertThat(answer).as("the answer to the %s", unit).isInstanceOf(Done.class);
    return true;
  }

  void take() {
    Deliver delivery = prefetched.remove();
    Copy copy = copyOf(delivery);
    open();
    history.invariants.forEach(invariant -> invariant.taking(history, copy, this));
    takenTag = delivery.tag();
    copy.taker = unit;
    copy.timesTaken++;
    copy.timesTakenAtHome += place.equals(copy.home) ? 1 : 0;
    unit.taken.add(copy);
    node.world.count("taken from " + place);
    if (delivery.count() > 1) {
      node.world.count("redelivered");
      tell(new Notice(1, position(), DeliveryEvent.SEEN));
    }
  }

  void release(Runnable then) {
    prefetched.clear();
    releasing = true;
    ask(
        new Release(1, 1, position()),
        Done.class,
        done -> {
          releasing = false;
          credit = 0;
          then.run();
        });
  }

  void rollBack() {
    close(State.ROLLED_BACK);
    ask(settle(SettleAction.ROLLBACK), Done.class, done -> {});
  }

  /** An acknowledgement whose answer is lost stays in doubt, because nothing tells of it. */
  void acknowledge() {
    Unit acknowledged = unit;
    close(State.IN_DOUBT);
    ask(settle(SettleAction.ACKNOWLEDGE), Done.class, done -> acknowledged.state = State.COMMITTED);
  }

  void commit() {
    unit.state = State.IN_DOUBT;
    sequence++;
    ask(
        settle(SettleAction.COMMIT),
        ManagerFrame.class,
        answer -> {
          if (isDone(answer)) {
            lastingSequence = sequence;
            close(State.COMMITTED);
          } else {
            backedOut();
          }
        });
  }

  /** What it had taken is back on the queue, and what it has prefetched must not overtake that. */
  private void backedOut() {
    close(State.ROLLED_BACK);
    release(() -> {});
  }

  private Settle settle(SettleAction outcome) {
    return new Settle(1, 1, sequence, outcome, List.of(position()));
  }

  void prepare() {
    unit.branch = new BranchId(number, HexFormat.of().toHexDigits(++sequence), "");
    xa(XaStep.START, false, () -> xa(XaStep.END, false, this::askForVote));
  }

  private void askForVote() {
    ask(
        xaFrame(XaStep.PREPARE),
        XaResult.class,
        vote -> {
          if (vote.code() == XAException.XA_RBROLLBACK
              && node.hardware.isCramped()
              && !unit.sent.isEmpty()) {
            node.world.count("prepare refused");
            backedOut();
          } else {
            assertThat(vote.code()).as("the vote on %s", unit).isEqualTo(XAResource.XA_OK);
            unit.state = State.PREPARED;
          }
        });
  }

  /** Decides its prepared branch. */
  void decide(boolean commit) {
    unit.state = commit ? State.IN_DOUBT : State.ROLLED_BACK;
    node.world.count("branch decided");
    complete(false);
  }

  /** Repeats that decision after a reconnection. */
  void decideAgain() {
    node.world.count("branch decided again");
    complete(true);
  }

  private void complete(boolean repeated) {
    if (unit.state == State.IN_DOUBT) {
      xa(XaStep.COMMIT, repeated, () -> close(State.COMMITTED));
    } else {
      xa(XaStep.ROLLBACK, repeated, this::backedOut);
    }
  }

  private Xa xaFrame(XaStep step) {
    return new Xa(1, 1, sequence, step, unit.branch, 0, List.of(position()));
  }

  private void xa(XaStep step, boolean mayBeOver, Runnable then) {
    ask(
        xaFrame(step),
        XaResult.class,
        result -> {
          assertThat(result.code())
              .as("%s of %s", step, unit)
              .isIn(XAResource.XA_OK, mayBeOver ? XAException.XAER_NOTA : XAResource.XA_OK);
          then.run();
        });
  }

  private void close(State outcome) {
    unit.state = outcome;
    unit = null;
  }

  void connect() {
    wire = node.connect(null, transport -> this);
    ask(
        new Hello(1, id, "", "", "", "", 1000, 0),
        Welcome.class,
        welcome -> {
          welcomed = true;
          // The queue manager may have been sending on the old transport until now.
          history.lostTransports++;
          history.reconnecting.clear(number);
          ask(new OpenSession(1, 1, id), Resumed.class, this::resume);
        });
  }

  private void resume(Resumed answer) {
    if (unanswered != null && !unanswered.message().persistent()) {
      unanswered = null;
      close(State.IN_DOUBT);
    }
    history.invariants.forEach(invariant -> invariant.resumed(answer, this));
    if (unit != null && unit.branch == null) {
      boolean done = tookEffect(answer);
      node.world.count(
          (unanswered != null ? "send" : "commit")
              + (done ? " had" : " had not")
              + " taken effect");
      if (unanswered == null) {
        close(done ? State.COMMITTED : State.ROLLED_BACK);
      }
    }
    Source source =
        Workload.SUBSCRIPTIONS.contains(place)
            ? new Source(Address.topic("news/#"), Source.Mode.DURABLE, "", place, false)
            : Source.consuming(Address.queue(place), selector);
    ask(
        new OpenConsumer(1, 1, 1, source),
        Done.class,
        done -> {
          if (unanswered != null) {
            send();
          }
        });
  }

  /** Whether its last send or commit took effect. */
  boolean tookEffect(Resumed answer) {
    return answer.lastSequence() == sequence && answer.lastRefused() < sequence;
  }

  boolean isIdle() {
    return welcomed && onAnswer == null && unit == null;
  }

  /** Stops reading its socket, or starts again. */
  void stall(boolean stalled) {
    if (wire != null) {
      wire.near.stalled = stalled;
    }
  }

  void leave() {
    ask(new CloseSession(1, 1), Done.class, done -> wire.near.close());
  }

  /**
   * Gives its transport up. Some of what it wrote may still arrive, even after it has reconnected.
   */
  void loseTransport() {
    if (welcomed) {
      Wire old = wire;
      old.cut(node.world.random);
      old.near.close();
      old.near.hear();
    }
  }

  /** Hears all that the queue manager has let out. */
  void catchUp() {
    while (wire != null && wire.near.hasNews()) {
      wire.near.hear();
    }
  }

  @Override
  public void closed(Refusal why) {
    history.lostTransports++;
    history.reconnecting.set(number);
    wire = null;
    welcomed = false;
    releasing = false;
    onAnswer = null;
    prefetched.clear();
    takenTag = 0;
    credit = 0;
    if (unit != null && unit.state == State.OPEN) {
      unit.state = State.ROLLED_BACK;
      unit = unit.branch != null ? unit : null;
    }
  }

  @Override
  public void received(Frame frame) {
    if (frame instanceof Deliver delivery) {
      Copy copy = copyOf(delivery);
      // What is being recalled may have gone to another consumer since it was sent.
      if (!releasing) {
        history.invariants.forEach(invariant -> invariant.delivered(history, copy, delivery, this));
        if (copy.taker != null) {
          copy.taker.undone = true;
        }
        prefetched.add(delivery);
      }
      copy.sender.shown = true;
      credit--;
    } else if (frame instanceof RoutesInvalidated) {
      node.world.count("transaction doomed");
    } else {
      Consumer<ManagerFrame> waiting = onAnswer;
      assertThat(waiting).as("a request for %s", frame).isNotNull();
      onAnswer = null;
      waiting.accept((ManagerFrame) frame);
    }
  }

  private Copy copyOf(Deliver delivery) {
    return history.copies.get(History.key(place, Draft.numberOf(delivery.message())));
  }

  private AckPosition position() {
    return new AckPosition(1, takenTag);
  }

  private <T extends ManagerFrame> void ask(Frame request, Class<T> type, Consumer<T> then) {
    onAnswer =
        answer -> {
          assertThat(answer).as("the answer to %s", request).isInstanceOf(type);
          then.accept(type.cast(answer));
        };
    tell(request);
  }

  private void tell(Frame frame) {
    wire.near.write(frame);
    wire.near.flush();
  }
}
