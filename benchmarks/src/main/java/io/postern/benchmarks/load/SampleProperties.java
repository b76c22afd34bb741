package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Twenty named values of mixed types, as an application sets on its messages. */
final class SampleProperties {
  static final int COUNT = 20;
  static final List<String> NAMES =
      IntStream.range(0, COUNT).mapToObj(index -> "field" + index).toList();

  private static final List<Object> VALUES =
      IntStream.range(0, COUNT).mapToObj(SampleProperties::value).toList();

  private SampleProperties() {}

  private static Object value(int index) {
    return switch (index % 5) {
      case 0 -> index;
      case 1 -> index * 1_000_000_007L;
      case 2 -> index / 8.0;
      default -> "account-" + index;
    };
  }

  /** Random letters, which are the same for the same length. */
  static String text(int length) {
    return new String(new SplittableRandom(length).ints(length, 'a', 'z' + 1).toArray(), 0, length);
  }

  /** Sets them, and the message's number, as properties. */
  static Message set(Message message, long number) throws JMSException {
    for (int index = 0; index < COUNT; index++) {
      message.setObjectProperty(NAMES.get(index), VALUES.get(index));
    }
    message.setLongProperty(Payload.NUMBER, number);
    return message;
  }

  static boolean areOn(Message message) throws JMSException {
    for (int index = 0; index < COUNT; index++) {
      if (!VALUES.get(index).equals(message.getObjectProperty(NAMES.get(index)))) {
        return false;
      }
    }
    return true;
  }
}
