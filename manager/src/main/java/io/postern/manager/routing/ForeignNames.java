package io.postern.manager.routing;

import io.postern.transport.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Names that mean several destinations, or a subscription, to Artemis or ActiveMQ Classic. Here
 * each would be one more plain destination, which no message of the other programs would reach.
 */
final class ForeignNames {
  private static final Pattern VIRTUAL_TOPIC_QUEUE =
      Pattern.compile("Consumer\\.([^.]+)\\.(VirtualTopic\\..+)");

  private ForeignNames() {}

  /** Refuses such a name for a queue that first use would create. */
  static void checkQueue(String name) {
    Matcher virtual = VIRTUAL_TOPIC_QUEUE.matcher(name);
    String advice = adviceOnSeveral(name);
    if (advice == null && hasWildcard(name)) {
      advice =
          "it has a wildcard, and a queue has none. Open each queue, or subscribe to the topic "
              + withOwnWildcards(name);
    } else if (advice == null && virtual.matches()) {
      advice =
          "it is the queue of a virtual topic, which Postern does not fill. Call createSharedDurableConsumer(createTopic(\"%2$s\"), \"%1$s\"), or DEFINE QLOCAL('%3$s') and DEFINE SUB('%3$s') TOPICSTR('%2$s') DEST('%3$s')"
              .formatted(virtual.group(1), virtual.group(2), name);
    }
    if (advice != null) {
      throw Reason.OBJECT_NAME_ERROR.because("Cannot create queue " + name + ": " + advice);
    }
  }

  /** What to write in the place of such a topic, or null. One with a slash is Postern's own. */
  static @Nullable String adviceOnTopic(String topic) {
    if (topic.indexOf('/') >= 0 || topic.equals("#")) {
      return null;
    }
    String advice = adviceOnSeveral(topic);
    return advice == null && hasWildcard(topic)
        ? "it has another broker's wildcard. Subscribe to %s, and publish with slashes between the levels too"
            .formatted(withOwnWildcards(topic))
        : advice;
  }

  private static @Nullable String adviceOnSeveral(String name) {
    int colons = name.indexOf("::");
    if (colons >= 0) {
      return "it names an address and its queue. Use the queue %2$s, or createSharedDurableConsumer(createTopic(\"%1$s\"), \"%2$s\")"
          .formatted(name.substring(0, colons), name.substring(colons + 2));
    }
    return name.indexOf(',') < 0
        ? null
        : "it is a list of destinations. Use each by itself, or publish to one topic and DEFINE SUB for each queue";
  }

  private static List<String> levelsOf(String name) {
    return Arrays.asList(name.split("\\.", -1));
  }

  private static boolean hasWildcard(String name) {
    return levelsOf(name).stream().anyMatch(List.of("*", ">", "#")::contains);
  }

  private static String withOwnWildcards(String name) {
    return levelsOf(name).stream()
        .map(level -> level.equals("*") ? "+" : level.equals(">") ? "#" : level)
        .collect(Collectors.joining("/"));
  }
}
