package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ProtocolConsumer;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.Request;
import io.postern.jms.client.protocol.SessionConsumers;
import io.postern.jms.client.protocol.XaOperations;
import io.postern.manager.simulation.History.Copy;
import io.postern.manager.simulation.History.State;
import io.postern.manager.simulation.History.Unit;
import io.postern.transport.Reason;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * A program with one session and one consumer, which does at random what its kind of session
 * allows, and writes in the history what it does and is told. On cramped hardware it is greedier.
 */
final class Application {
  final int number;
  final Node node;
  final String place;
  final String selector;
  final SimulatedClient client;

  /** While this is set it sends, and takes nothing. */
  boolean neglectsQueue;

  /** Stands for the takings that can come again together. */
  Object batch = new Object();

  private final History history;
  private final Random random;
  private final Style style;
  private final ProtocolSession session;
  private final ProtocolConsumer consumer;
  private final XaOperations xa;
  private final FrameWatcher watcher;
  private Request awaited = Request.NONE;
  private Unit unit;
  private boolean inBranch;

  /** The last durable message that its listener consumed in AUTO mode on this transport. */
  private Unit lastConsumed;

  /** How an application consumes. The automatic modes use a listener. */
  enum Style {
    TRANSACTED(AckMode.TRANSACTED),
    XA(AckMode.AUTO),
    DUPS_OK(AckMode.DUPS_OK),
    CLIENT(AckMode.CLIENT),
    AUTO(AckMode.AUTO);

    private final AckMode mode;

    Style(AckMode mode) {
      this.mode = mode;
    }
  }

  Application(int number, Node node, History history, String place, String selector, Style style) {
    this.number = number;
    this.node = node;
    this.history = history;
    this.place = place;
    this.selector = selector;
    this.style = style;
    random = node.world.random;
    int prefetch = node.hardware.isCramped() ? 2 + random.nextInt(30) : 4;
    long clockErrorMs =
        random.nextBoolean() ? 0 : random.nextLong(-Workload.DAY_MS, Workload.DAY_MS);
    client = new SimulatedClient(node.world, "tcp://QM1?prefetch=" + prefetch, clockErrorMs, null);
    watcher = new FrameWatcher(this, history);
    client.onWrite = watcher::written;
    client.onRead = watcher::read;
    client.onLoss = this::transportLost;
    session = client.openSession(style.mode);
    xa = new XaOperations(client.connection, session);
    consumer =
        client.open(
            session,
            Workload.SUBSCRIPTIONS.contains(place)
                ? new Source(Address.topic("news/#"), Source.Mode.DURABLE, "", place, false)
                : Source.consuming(Address.queue(place), selector));
    session.consumers().setListening(consumer, listens());
  }

  private boolean listens() {
    return style == Style.AUTO || style == Style.DUPS_OK;
  }

  boolean isIdle() {
    return session.isOpen() && awaited.isDone() && unit == null;
  }

  /** Does one thing, unless it waits for an answer. While draining it only consumes. */
  void act(boolean draining) {
    if (!awaited.isDone()) {
      return;
    }
    if (unit != null && unit.branch != null && !inBranch) {
      complete(draining ? 0 : random.nextInt(10));
    } else if (draining) {
      drain();
    } else {
      work(random.nextInt(100));
    }
    client.flush();
  }

  private void drain() {
    boolean took = take();
    while (took && !listens()) {
      took = take();
    }
    if (unit != null && awaited.isDone()) {
      finish(true);
    }
  }

  private void work(int choice) {
    if (choice < 25 && session.isOpen()) {
      send(choice);
    } else if (choice < 70 && !neglectsQueue) {
      take();
    } else if (choice < 74) {
      peek();
    } else if (unit != null) {
      finish(random.nextInt(10) >= 4);
    }
  }

  private void send(int choice) {
    if (!session.isTransacted() && (style != Style.XA || choice < 15)) {
      Unit alone = history.begin(number);
      alone.state = State.IN_DOUBT;
      Draft draft = Workload.draft(++history.messages, node);
      history.sent(draft, alone, node.restarts);
      awaitOutcome(session.send(draft.encode(), null, true), alone, "send");
    } else if (!session.isTransacted()) {
      startBranch();
    } else if (node.hardware.isCramped() && random.nextInt(15) == 0) {
      int mostBytes = random.nextBoolean() ? 100 : 6000;
      for (int left = random.nextInt(60); left >= 0; left--) {
        Draft draft = Workload.draft(++history.messages, node);
        draft.bodyBytes = random.nextInt(mostBytes);
        sendInTransaction(draft);
      }
    } else {
      sendInTransaction(Workload.draft(++history.messages, node));
    }
  }

  private void sendInTransaction(Draft draft) {
    history.sent(draft, open(), node.restarts);
    assertThat(session.send(draft.encode(), session.association().beginCall(), false)).isNotNull();
  }

  private Unit open() {
    if (unit == null) {
      unit = history.begin(number);
      batch = listens() ? batch : unit;
    }
    return unit;
  }

  /** Takes a message if one has come, and otherwise has the client ask for one. */
  private boolean take() {
    if (style == Style.XA && !inBranch && consumer.hasFetched()) {
      startBranch();
      return false;
    } else if (listens() && unit != null) {
      return false;
    } else if (client.isAtDeposedLeader()) {
      // It could never be settled, and the history keeps only one taker for each message.
      return false;
    }
    SessionConsumers consumers = session.consumers();
    Deliver delivery =
        listens()
            ? consumers.pollListeners()
            : consumers.receive(consumer, session.association().beginCall(), false);
    if (delivery == null) {
      return false;
    }
    if (lastConsumed != null) {
      lastConsumed.state = State.COMMITTED; // Guarantee 2: only the last one can come again.
      lastConsumed = null;
    }
    Copy copy = history.copyOf(place, delivery);
    open();
    history.invariants.forEach(invariant -> invariant.taking(history, copy, this));
    copy.taker = unit;
    copy.timesTaken++;
    copy.timesTakenAtHome += place.equals(copy.home) ? 1 : 0;
    unit.taken.add(copy);
    node.world.count("taken from " + place);
    node.world.count(delivery.count() > 1 ? "redelivered" : "taken by " + style);
    return true;
  }

  /** Opens a browser on its own queue, which makes the client release what it has prefetched. */
  private void peek() {
    if (!Workload.SUBSCRIPTIONS.contains(place)) {
      SessionConsumers consumers = session.consumers();
      ProtocolConsumer browser =
          consumers.create(new Source(Address.queue(place), Source.Mode.BROWSE, "", "", false));
      awaited =
          client.provider.submit(consumers.open(browser)).then(opened -> consumers.close(browser));
    }
  }

  private void finish(boolean succeeds) {
    if (inBranch) {
      endBranch();
      return;
    }
    Unit ended = unit;
    unit = null;
    boolean intact = ended.state == State.OPEN;
    ended.state = intact && succeeds ? State.IN_DOUBT : State.ROLLED_BACK;
    if (listens()) {
      boolean durable = ended.taken.get(0).draft.persistent;
      lastConsumed = style == Style.AUTO && intact && succeeds && durable ? ended : null;
      batch = succeeds ? batch : new Object();
      awaited = session.finishDelivery(succeeds);
    } else if (!succeeds) {
      awaited = session.rollback();
    } else if (style == Style.TRANSACTED) {
      awaitOutcome(session.commit(), ended, "commit");
    } else {
      // An acknowledgement whose answer is lost stays in doubt, because nothing tells of it.
      awaited =
          session
              .acknowledge()
              .then(
                  request ->
                      ended.state =
                          request.answer() instanceof Done ? State.COMMITTED : ended.state);
    }
  }

  /** Records what the client says of a send or a commit. */
  private void awaitOutcome(Request request, Unit of, String what) {
    int lostBefore = client.transportsLost;
    awaited =
        request.then(
            done -> {
              State told = outcomeOf(done.answer());
              boolean afterLoss = client.transportsLost > lostBefore;
              history.invariants.forEach(invariant -> invariant.told(of, told, afterLoss, this));
              if (afterLoss) {
                node.world.count(
                    what + (watcher.tookEffect() ? " had" : " had not") + " taken effect");
              }
              of.state = told;
            });
  }

  private State outcomeOf(ManagerFrame answer) {
    if (answer instanceof Refused refused) {
      Stream.of("heap", "disk")
          .filter(lack -> refused.text().contains("The " + lack))
          .forEach(lack -> node.world.count("refused for " + lack));
      assertThat(refused.reason())
          .isIn(Reason.Q_SPACE_NOT_AVAILABLE, Reason.BACKED_OUT, Reason.CALL_INTERRUPTED);
      return refused.reason() == Reason.CALL_INTERRUPTED ? State.IN_DOUBT : State.ROLLED_BACK;
    }
    boolean succeeded = !(answer instanceof XaResult result) || result.code() == XAResource.XA_OK;
    return succeeded ? State.COMMITTED : State.ROLLED_BACK;
  }

  private void startBranch() {
    if (session.isOpen()) {
      open().branch = new BranchId(number, HexFormat.of().toHexDigits(history.units.size()), "");
      awaited =
          client
              .provider
              .submit(xa.enter(XaStep.START, unit.branch, 0))
              .then(request -> inBranch = isOk(request));
    }
  }

  private void endBranch() {
    inBranch = false;
    awaited =
        xa.leave(XaStep.END, unit.branch)
            .then(
                request ->
                    assertThat(isOk(request))
                        .as("OutcomesAreTrue: the end of the %s", unit)
                        .isEqualTo(unit.state == State.OPEN));
  }

  /** Takes the transaction manager's next step with an ended branch. */
  private void complete(int choice) {
    Unit ended = unit;
    if (ended.state == State.OPEN && choice < 2) {
      unit = null;
      ended.state = State.IN_DOUBT;
      awaitOutcome(
          client.provider.submit(xa.step(XaStep.COMMIT_ONE_PHASE, ended.branch)), ended, "commit");
    } else if (ended.state == State.OPEN && choice < 8) {
      awaited = client.provider.submit(xa.step(XaStep.PREPARE, ended.branch)).then(this::voted);
    } else {
      decide(ended.state == State.PREPARED && choice < 8);
    }
  }

  private void voted(Request vote) {
    if (vote.answer() instanceof XaResult result && result.code() == XAException.XA_RBROLLBACK) {
      assertThat(node.hardware.isCramped() && unit.hasSent())
          .as("a lack of room for %s", unit)
          .isTrue();
      node.world.count("prepare refused");
      unit.state = State.ROLLED_BACK;
      unit = null;
    } else if (vote.answer() != null && !unit.hasSent() && unit.taken.isEmpty()) {
      assertThat(XaOperations.code(vote, XAException.XAER_RMFAIL)).isEqualTo(XAResource.XA_RDONLY);
      unit.state = State.COMMITTED;
      unit = null;
    } else if (vote.answer() != null) {
      assertThat(isOk(vote)).as("the vote on %s", unit).isTrue();
      unit.state = State.PREPARED;
    }
  }

  private void decide(boolean commit) {
    Unit decided = unit;
    unit = null;
    boolean mayBeGone = decided.state == State.ROLLED_BACK;
    decided.state = commit ? State.IN_DOUBT : State.ROLLED_BACK;
    int lostBefore = client.transportsLost;
    awaited =
        client
            .provider
            .submit(xa.step(commit ? XaStep.COMMIT : XaStep.ROLLBACK, decided.branch))
            .then(
                request -> {
                  node.world.count(
                      client.transportsLost > lostBefore
                          ? "branch decided again"
                          : "branch decided");
                  assertThat(XaOperations.code(request, XAException.XAER_RMFAIL))
                      .as("OutcomesAreTrue: the completion of the %s", decided)
                      .isIn(XAResource.XA_OK, mayBeGone ? XAException.XAER_NOTA : XAResource.XA_OK);
                  decided.state = commit ? State.COMMITTED : State.ROLLED_BACK;
                });
  }

  private static boolean isOk(Request step) {
    return XaOperations.code(step, XAException.XAER_RMFAIL) == XAResource.XA_OK;
  }

  /** The application is not told. One in a transaction goes on, and must find it rolled back. */
  private void transportLost() {
    watcher.transportLost();
    lastConsumed = null;
    batch = listens() ? new Object() : batch;
    if (unit != null && unit.state == State.OPEN) {
      unit.state = State.ROLLED_BACK;
      unit = style == Style.CLIENT ? null : unit;
    }
  }

  void leave() {
    client.await(session.close());
    client.await(client.connection.close());
  }
}
