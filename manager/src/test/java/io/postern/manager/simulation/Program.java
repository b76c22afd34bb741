package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.security.Identity;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.ActOnMessages;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.ListMessages;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Acted;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Listed;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAResource;

/** A scripted client. Each call lets the world come to rest, with no time passing. */
final class Program implements Transport.Listener {
  final List<Frame> heard = new ArrayList<>();
  final List<Deliver> deliveries = new ArrayList<>();
  final Wire wire;
  final UUID id;
  boolean closed;
  private final World world;
  private long sequence;
  private int requests;

  Program(Node node) {
    this(node, node.world.newId());
  }

  Program(Node node, UUID id) {
    this(node, id, "", "");
  }

  /** Logs in with the token. */
  static Program administrator(Node node) {
    return new Program(node, node.world.newId(), Identity.TOKEN_USER, "token");
  }

  private Program(Node node, UUID id, String user, String password) {
    this.id = id;
    world = node.world;
    wire = node.connect(null, transport -> this);
    tell(new Hello(next(), id, user, password, "", "", 1000, 0));
    ask(new OpenSession(1, next(), id));
  }

  int next() {
    return ++requests;
  }

  void tell(Frame frame) {
    wire.near.write(frame);
    wire.near.flush();
  }

  /** Sends a request with the number last given out, and returns its answer. */
  ManagerFrame ask(Frame request) {
    heard.clear();
    tell(request);
    world.settle();
    return heard.stream()
        .map(ManagerFrame.class::cast)
        .filter(frame -> frame.request() == requests)
        .findFirst()
        .orElseThrow(() -> new AssertionError(request + " got only " + heard));
  }

  private Program done(Frame request) {
    assertThat(ask(request)).isInstanceOf(Done.class);
    return this;
  }

  Program send(Draft draft) {
    return done(new Send(1, next(), ++sequence, false, draft.encode()));
  }

  Program sendInTransaction(Draft draft) {
    return done(new Send(1, next(), ++sequence, true, draft.encode()));
  }

  /** Sends with no answer, and lets nothing run. */
  void post(Draft draft) {
    tell(new Send(1, 0, ++sequence, false, draft.encode()));
  }

  Program open(String queue) {
    return open(Source.consuming(Address.queue(queue), ""));
  }

  Program open(Source source) {
    return done(new OpenConsumer(1, next(), 1, source));
  }

  /** Takes up to so many messages, and returns them. They are not yet settled. */
  List<Envelope> get(int most) {
    int before = deliveries.size();
    tell(new Credit(1, 1, most, Integer.MAX_VALUE));
    done(new Drain(1, next(), 1));
    return deliveries.subList(before, deliveries.size()).stream().map(Deliver::message).toList();
  }

  Program settle(SettleAction outcome) {
    return done(
        new Settle(1, next(), ++sequence, outcome, List.of(new AckPosition(1, deliveries.size()))));
  }

  /** Commits, for a program that has no consumer. */
  Program commitSends() {
    return done(new Settle(1, next(), ++sequence, SettleAction.COMMIT, List.of()));
  }

  Program xa(XaStep... steps) {
    for (XaStep step : steps) {
      Xa request =
          new Xa(
              1,
              next(),
              ++sequence,
              step,
              new BranchId(1, "0a", "0b"),
              0,
              List.of(new AckPosition(1, deliveries.size())));
      assertThat(ask(request)).isEqualTo(new XaResult(requests, XAResource.XA_OK));
    }
    return this;
  }

  Program closeConsumer() {
    return done(new CloseConsumer(1, next(), new AckPosition(1, deliveries.size())));
  }

  /** Closes its session and its connection, so that the queue manager keeps nothing of them. */
  void leave() {
    done(new CloseSession(1, next())).done(new Goodbye(next())).die();
  }

  /** Every selected message, by pages of a given size. */
  List<ListedMessage> list(MessageSelection selection, int pageSize) {
    List<ListedMessage> all = new ArrayList<>();
    for (boolean more = true; more; ) {
      String after = all.isEmpty() ? "" : all.get(all.size() - 1).key();
      MessagePage page =
          ((Listed) ask(new ListMessages(next(), selection, after, pageSize, 0))).page();
      all.addAll(page.messages());
      more = page.more();
    }
    return all;
  }

  ActionResult act(MessageAction action, MessageSelection selection) {
    return ((Acted) ask(new ActOnMessages(next(), action, selection, Long.MAX_VALUE, false)))
        .result();
  }

  Program unsubscribe(String name) {
    return done(new Unsubscribe(next(), name));
  }

  void die() {
    wire.near.close();
    world.settle();
  }

  /** Consumes all that waits on a queue. */
  static List<Envelope> empty(Node node, String queue) {
    Program program = new Program(node).open(queue);
    List<Envelope> all = program.get(Integer.MAX_VALUE);
    program.settle(SettleAction.ACKNOWLEDGE).die();
    return all;
  }

  static List<Integer> numbersOn(Node node, String queue) {
    return empty(node, queue).stream().map(Draft::numberOf).toList();
  }

  @Override
  public void received(Frame frame) {
    heard.add(frame);
    if (frame instanceof Deliver delivery) {
      deliveries.add(delivery);
    }
  }

  @Override
  public void closed(Refusal why) {
    closed = true;
  }
}
