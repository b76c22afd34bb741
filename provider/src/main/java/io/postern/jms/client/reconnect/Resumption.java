package io.postern.jms.client.reconnect;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.jms.client.protocol.Environment;
import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.jms.client.protocol.ProtocolConsumer;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.Request;
import io.postern.jms.client.protocol.SendWindow;
import io.postern.jms.client.protocol.SendWindow.CommitOutcome;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Restores a connection's objects on a new transport, and learns the outcome of what was lost. */
final class Resumption {
  private static final String CANNOT_TELL = "The queue manager cannot tell";

  /** The pause before something that found no room is asked for again. */
  private static final int RETRY_MS = 1000;

  private final ProtocolConnection connection;
  private final Environment environment;
  private String lastFailure = "";

  /** Lets a retry tell that its transport has gone. */
  private int transportsLost;

  Resumption(ProtocolConnection connection) {
    this.connection = connection;
    environment = connection.environment();
  }

  /** Keeps the latest cause of delay, for the error of a call that times out. */
  void failed(Refusal why) {
    lastFailure = why.text();
  }

  String lastFailure() {
    return lastFailure;
  }

  /** Call it while the sessions are still open. It bounds the wait for what they have in flight. */
  void transportLost() {
    transportsLost++;
    connection.sessions().forEach(this::limitOutcomeWait);
  }

  private void limitOutcomeWait(ProtocolSession session) {
    if (session.isOpen() && session.sends().hasInFlight()) {
      int opens = session.timesOpened();
      int limitMs = connection.settings().outcomeTimeoutMs();
      environment.schedule(() -> abandon(session, opens, limitMs), limitMs);
    }
  }

  private void abandon(ProtocolSession session, int opens, int afterMs) {
    if (session.timesOpened() == opens) {
      String text = "%s was not available for %s ms (four times the option callTimeoutMs)";
      Refusal why =
          Reason.CONNECTION_BROKEN.because(text.formatted(connection.settings(), afterMs));
      session.sends().abandon(why);
    }
  }

  void restore() {
    for (Address address : connection.temporaries().live()) {
      keepAsking(
          address.toString(),
          () -> connection.temporaries().reclaim(address),
          () -> {},
          why -> environment.warn("Cannot restore {}: {}", address, why.forLog()));
    }
    for (ProtocolSession session : connection.sessions()) {
      keepAsking(
          "A session",
          () -> session.open(resumed -> resume(session, resumed)),
          () -> {},
          connection::end);
    }
  }

  private void resume(ProtocolSession session, Resumed resumed) {
    Welcome now = connection.welcome();
    Welcome before = Objects.requireNonNullElse(session.openedOn(), now);
    if (before.incarnation().equals(now.incarnation())) {
      resolve(session.sends(), resumed, !before.bootId().equals(now.bootId()));
    } else {
      session
          .sends()
          .abandon(Reason.CONNECTION_BROKEN.because("The queue manager is not the one it was"));
    }
    for (ProtocolConsumer consumer : session.consumers().all()) {
      if (!consumer.isBrowser()) {
        keepAsking(
            "A consumer of " + consumer.source().address(),
            consumer::attach,
            consumer::suspend,
            why -> {});
      }
    }
  }

  /** Confirms, fails or resends what was in flight, by the queue manager's deduplication state. */
  private static void resolve(SendWindow window, Resumed resumed, boolean restarted) {
    List<Send> resends = new ArrayList<>();
    List<Send> inDoubt = new ArrayList<>();
    boolean refused = false;
    for (Send send : window.takeUnconfirmed()) {
      boolean returned = send.request() == NO_REQUEST;
      if (send.transacted()) {
        window.confirm(send); // The commit reports the failure.
      } else if (send.sequence() <= resumed.lastRefused()) {
        inDoubt.add(send);
        refused = returned && send.sequence() == resumed.lastRefused();
      } else if (send.sequence() <= resumed.lastSequence()) {
        window.confirm(send);
      } else if (refused && returned && window.wasCutOff()) {
        inDoubt.add(send); // A resend would be refused too, and disconnect again.
      } else if (restarted && !send.message().persistent()) {
        inDoubt.add(send); // It may have been delivered, and must not come twice.
      } else {
        resends.add(send);
      }
    }
    window.fail(inDoubt, CANNOT_TELL, refused);
    window.resolveCommit(sequence -> outcomeOfCommit(sequence, resumed), CANNOT_TELL);
    window.resend(resends);
  }

  private static CommitOutcome outcomeOfCommit(long sequence, Resumed resumed) {
    if (sequence > resumed.lastSequence() || sequence == resumed.lastRefused()) {
      return CommitOutcome.NO_EFFECT;
    }
    return sequence > resumed.lastRefused() ? CommitOutcome.TOOK_EFFECT : CommitOutcome.UNKNOWN;
  }

  /** Makes a request, and again on the same transport each time that it finds no room. */
  private void keepAsking(
      String what, Supplier<Request> ask, Runnable onNoRoom, Consumer<Refusal> onOtherRefusal) {
    int lostBefore = transportsLost;
    Runnable again =
        () -> {
          if (transportsLost == lostBefore) {
            keepAsking(what, ask, onNoRoom, onOtherRefusal);
          }
        };
    Consumer<Refused> onRefusal =
        refused -> {
          if (refused.reason().category() == Reason.Category.RESOURCE) {
            warnOfRetry(what, refused.refusal());
            onNoRoom.run();
            environment.schedule(again, RETRY_MS);
          } else {
            onOtherRefusal.accept(refused.refusal());
          }
        };
    ask.get().on(Refused.class, onRefusal);
  }

  private void warnOfRetry(String what, Refusal why) {
    if (!why.text().equals(lastFailure)) {
      environment.warn(
          "{} on {} cannot be restored yet, and will be tried again: {}",
          what,
          connection.settings(),
          why.forLog());
    }
    failed(why);
  }
}
