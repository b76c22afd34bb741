package io.postern.manager.topic;

import io.postern.transport.Reason;
import java.util.List;

/**
 * A topic string, in which a level of {@code +} stands for any one and {@code #} for any number.
 */
public record TopicPattern(List<String> levels) {
  private static final int MAX_LENGTH = 10_240;
  private static final int MAX_LEVELS = 256;
  private static final String ONE = "+";
  private static final String MANY = "#";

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

  /** Goes back only to the last {@code #}, so the time is at worst the product of the lengths. */
  boolean matches(TopicPattern topic) {
    int at = 0;
    int lastMany = -1;
    int swallowed = 0;
    for (int level = 0; level < topic.levels.size(); ) {
      String wanted = at < levels.size() ? levels.get(at) : null;
      if (MANY.equals(wanted)) {
        lastMany = at++;
        swallowed = level;
      } else if (ONE.equals(wanted) || topic.levels.get(level).equals(wanted)) {
        at++;
        level++;
      } else if (lastMany >= 0) {
        at = lastMany + 1;
        level = ++swallowed;
      } else {
        return false;
      }
    }
    return levels.subList(at, levels.size()).stream().allMatch(MANY::equals);
  }
}
