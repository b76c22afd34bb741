package io.postern.manager.definition;

import io.postern.transport.Reason;
import java.util.List;

/**
 * A topic string, in which a level of {@code +} stands for any one and {@code #} for any number.
 */
public record TopicPattern(List<String> levels) {
  private static final int MAX_LENGTH = 10_240;
  private static final int MAX_LEVELS = 256;
  public static final String ONE = "+";
  public static final String MANY = "#";

  public static TopicPattern parse(String topic) {
    List<String> levels = List.of(topic.split("/", MAX_LEVELS + 1));
    if (topic.isEmpty() || topic.length() > MAX_LENGTH || levels.size() > MAX_LEVELS) {
      throw Reason.TOPIC_STRING_ERROR.because(
          "A topic string has 1 to %s characters and at most %s levels"
              .formatted(MAX_LENGTH, MAX_LEVELS));
    }
    return new TopicPattern(levels);
  }

  public boolean hasWildcard() {
    return levels.contains(ONE) || levels.contains(MANY);
  }
}
