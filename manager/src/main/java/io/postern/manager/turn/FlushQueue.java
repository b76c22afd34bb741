package io.postern.manager.turn;

import io.postern.transport.net.Transport;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The transports that have been written to and not yet flushed. Each flush takes microseconds, and
 * those add up, so the most urgent go first.
 *
 * <p>Owned by the core's thread.
 */
final class FlushQueue {
  /** Fewer flushes than this take less time than a turn. */
  private static final int MIN_FLUSHES = 2;

  private final Set<Transport> answeredConsumers = new LinkedHashSet<>();
  private final Set<Transport> answered = new LinkedHashSet<>();
  private final Set<Transport> unsolicited = new LinkedHashSet<>();

  /** How many more turns the answers may take. */
  private int turnsLeft;

  enum Urgency {
    /** A consumer's answer goes first, so that its next acknowledgement can join the next sync. */
    ANSWERED_CONSUMER,
    ANSWERED,
    /** No request is waiting for these frames. */
    UNSOLICITED
  }

  void add(Transport transport, Urgency urgency) {
    Set<Transport> waiting =
        switch (urgency) {
          case ANSWERED_CONSUMER -> answeredConsumers;
          case ANSWERED -> answered;
          case UNSOLICITED -> unsolicited;
        };
    waiting.add(transport);
  }

  /**
   * Spreads a sync's answers over several turns. The sessions that are answered first then have
   * their next requests read and synced while the rest are still being answered. Otherwise all
   * would stay in step, and the disk and the clients would each wait for the other.
   */
  void spreadOver(int turns) {
    if (turnsLeft == 0) {
      turnsLeft = turns;
    }
  }

  boolean isSpreading() {
    return turnsLeft > 0;
  }

  void flush() {
    if (turnsLeft > 1) {
      int share = Math.max(MIN_FLUSHES, (answeredConsumers.size() + answered.size()) / turnsLeft--);
      flush(answered, share - flush(answeredConsumers, share));
      if (!answeredConsumers.isEmpty() || !answered.isEmpty()) {
        return;
      }
    }
    turnsLeft = 0;
    flush(answeredConsumers, Integer.MAX_VALUE);
    flush(answered, Integer.MAX_VALUE);
    flush(unsolicited, Integer.MAX_VALUE);
  }

  /** Returns how many it flushed. It takes them first, because a flush may add to the set. */
  private static int flush(Set<Transport> transports, int most) {
    int count = Math.min(most, transports.size());
    if (count > 0) {
      Transport[] taken = new Transport[count];
      Iterator<Transport> oldest = transports.iterator();
      for (int i = 0; i < count; i++) {
        taken[i] = oldest.next();
        oldest.remove();
      }
      for (Transport transport : taken) {
        transport.flush();
      }
    }
    return count;
  }
}
