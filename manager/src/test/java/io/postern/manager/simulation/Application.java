package io.postern.manager.simulation;

import io.postern.manager.simulation.History.State;
import java.util.Random;

/** A client that does at random what the protocol allows. On cramped hardware it is greedier. */
final class Application {
  final ClientSession session;

  /** While this is set it sends, and takes nothing. */
  boolean neglectsQueue;

  private final Random random;
  private final boolean greedy;

  Application(ClientSession session) {
    this.session = session;
    random = session.node.world.random;
    greedy = session.node.hardware.isCramped();
  }

  /** Does one thing, unless it waits for an answer. While draining it only consumes. */
  void act(boolean draining) {
    if (!session.hasTransport()) {
      session.connect();
    } else if (session.awaitsAnswer()) {
      return;
    } else if (session.unit != null && session.unit.state == State.PREPARED) {
      session.decide(random.nextInt(4) > 0);
    } else if (session.unit != null && session.unit.state != State.OPEN) {
      session.decideAgain();
    } else if (session.needsCredit()) {
      session.grant(greedy ? 2 + random.nextInt(30) : 4);
    } else if (draining) {
      drain();
    } else {
      work(random.nextInt(100));
    }
  }

  private void drain() {
    while (session.hasPrefetched()) {
      session.take();
    }
    if (session.unit != null) {
      session.commit();
    }
  }

  private void work(int choice) {
    if (session.unit == null && choice < 15) {
      session.sendAlone(session.draft());
    } else if (choice < 25 && greedy && random.nextInt(15) == 0) {
      sendBurst();
    } else if (choice < 25) {
      session.sendInTransaction(session.draft());
    } else if (choice < 70 && session.hasPrefetched() && !neglectsQueue) {
      session.take();
    } else if (choice < 74) {
      session.release(() -> {});
    } else if (session.unit != null) {
      finish(random.nextInt(10));
    }
  }

  private void sendBurst() {
    int mostBytes = random.nextBoolean() ? 100 : 6000;
    for (int left = random.nextInt(60); left >= 0; left--) {
      Draft draft = session.draft();
      draft.bodyBytes = random.nextInt(mostBytes);
      session.sendInTransaction(draft);
    }
  }

  private void finish(int choice) {
    if (choice < 4) {
      session.release(session::rollBack);
    } else if (choice < 6 && session.unit.sent.isEmpty()) {
      session.acknowledge();
    } else if (choice < 8) {
      session.commit();
    } else {
      session.prepare();
    }
  }
}
