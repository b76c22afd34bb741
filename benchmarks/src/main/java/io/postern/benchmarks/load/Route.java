package io.postern.benchmarks.load;

import java.util.List;

/**
 * Where messages are sent, and where they arrive.
 *
 * @param target the name of a queue, or of a topic if {@code published}
 * @param queues each of these gets a copy of each message
 * @param keyed whether each message has a duplicate id of its own
 */
record Route(String target, boolean published, List<String> queues, boolean keyed) {
  static Route through(String queue) {
    return new Route(queue, false, List.of(queue), false);
  }

  static Route toSubscribers(String topic) {
    return new Route(topic, true, List.of(), false);
  }
}
