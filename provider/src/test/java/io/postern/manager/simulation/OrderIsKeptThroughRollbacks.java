package io.postern.manager.simulation;

import io.postern.manager.simulation.History.Copy;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Guarantee 8. A lone consumer takes each sender's messages of one priority in order. When a
 * message comes again, only its own unit of work has taken any later one since it last came.
 */
final class OrderIsKeptThroughRollbacks extends Invariant {
  /** A client carries its reading of the clock forward for this long, past any step back. */
  private static final long READING_TRUSTED_MS = 2000;

  /** For each place, sender and priority, the last taking of each message, by its number. */
  private final Map<String, NavigableMap<Integer, Taking>> streams = new HashMap<>();

  private int takings;

  private record Taking(int ordinal, Object batch) {}

  @Override
  void taking(History history, Copy copy, Application client) {
    Draft draft = copy.draft;
    // A message that had expired is passed over, and comes late if the clock is then set back.
    // A client may still go by a reading of the clock from before the message was sent.
    boolean seemedExpired =
        copy.mayHaveExpired()
            || (draft.expiration != 0
                && draft.expiration <= history.highestClockMs + READING_TRUSTED_MS);
    if (copy.home.equals(Workload.SHARED) || draft.deliveryTime != 0 || seemedExpired) {
      return;
    }
    NavigableMap<Integer, Taking> stream =
        streams.computeIfAbsent(
            copy.home + " " + copy.sender.client + " " + draft.priority, key -> new TreeMap<>());
    Taking last = stream.put(draft.number, new Taking(++takings, client.batch));
    stream
        .tailMap(draft.number, false)
        .forEach(
            (number, later) ->
                require(
                    last != null && (later.ordinal < last.ordinal || later.batch == last.batch),
                    copy,
                    "was overtaken by " + number));
  }
}
