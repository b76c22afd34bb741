package io.postern.manager.simulation;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.manager.simulation.History.Copy;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.Release;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Reads the frames between one application's client and the queue manager, for the invariants. */
final class FrameWatcher {
  private final Application application;
  private final History history;
  private final World world;

  /** The sequence numbers of the requests whose success must be on disk. */
  private final Map<Integer, Long> lasting = new HashMap<>();

  private long sequence;
  private long lastingSequence;
  private int releaseRequest;
  private boolean tookEffect;

  FrameWatcher(Application application, History history) {
    this.application = application;
    this.history = history;
    world = application.node.world;
  }

  /** Whether, at the last resumption, the last send or commit had taken effect. */
  boolean tookEffect() {
    return tookEffect;
  }

  boolean written(Frame frame) {
    if (frame instanceof Send send) {
      numbered(send.request(), send.sequence(), !send.transacted() && send.message().persistent());
    } else if (frame instanceof Settle settle) {
      numbered(settle.request(), settle.sequence(), settle.action() == SettleAction.COMMIT);
    } else if (frame instanceof Xa xa) {
      numbered(xa.request(), xa.sequence(), false);
    } else if (frame instanceof Release release) {
      releaseRequest = release.request();
    }
    return true;
  }

  private void numbered(int request, long number, boolean lasts) {
    sequence = Math.max(sequence, number);
    if (lasts) {
      lasting.put(request, number);
    }
  }

  void read(Frame frame) {
    if (frame instanceof Deliver delivery) {
      delivered(history.copyOf(application.place, delivery), delivery);
    } else if (frame instanceof Welcome) {
      // The queue manager may have been sending on the old transport until now.
      history.lostTransports++;
      history.reconnecting.clear(application.number);
    } else if (frame instanceof Resumed resumed) {
      tookEffect = resumed.lastSequence() == sequence && resumed.lastRefused() < sequence;
      history.invariants.forEach(
          invariant -> invariant.resumed(resumed, lastingSequence, sequence, application.node));
    } else if (frame instanceof RoutesInvalidated) {
      world.count("transaction doomed");
    } else if (frame instanceof Done done) {
      releaseRequest = done.request() == releaseRequest ? NO_REQUEST : releaseRequest;
      lastingSequence = Objects.requireNonNullElse(lasting.remove(done.request()), lastingSequence);
    }
  }

  private void delivered(Copy copy, Deliver delivery) {
    // What is being released may have gone to another consumer since it was sent.
    // So may what a deposed leader has sent.
    if (releaseRequest == NO_REQUEST && !application.client.isAtDeposedLeader()) {
      history.invariants.forEach(
          invariant -> invariant.delivered(history, copy, delivery, application));
      if (copy.taker != null) {
        copy.taker.undone = true;
      }
    }
    copy.sender.shown = true;
  }

  void transportLost() {
    history.lostTransports++;
    history.reconnecting.set(application.number);
    releaseRequest = NO_REQUEST;
  }
}
