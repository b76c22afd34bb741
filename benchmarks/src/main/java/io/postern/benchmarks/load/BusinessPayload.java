package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Messages as an application makes them, with twenty properties of mixed types.
 *
 * @param isMap whether the body is a map of twenty copies of the text, and not the text itself
 */
record BusinessPayload(String text, boolean isMap) implements Payload {
  private static final int COUNT = 20;
  private static final List<String> NAMES =
      IntStream.range(0, COUNT).mapToObj(index -> "field" + index).toList();
  private static final List<Object> VALUES =
      IntStream.range(0, COUNT).mapToObj(BusinessPayload::value).toList();

  static Payload ofText(int bytes) {
    return new BusinessPayload(letters(bytes), false);
  }

  static Payload ofMap(int bytes) {
    return new BusinessPayload(letters(bytes / COUNT), true);
  }

  private static Object value(int index) {
    return switch (index % 5) {
      case 0 -> index;
      case 1 -> index * 1_000_000_007L;
      case 2 -> index / 8.0;
      default -> "account-" + index;
    };
  }

  /** Random letters, which are the same for the same length. */
  private static String letters(int length) {
    return new String(new SplittableRandom(length).ints(length, 'a', 'z' + 1).toArray(), 0, length);
  }

  @Override
  public Message create(Session session, long number) throws JMSException {
    Message message = isMap ? session.createMapMessage() : session.createTextMessage(text);
    for (int index = 0; index < COUNT; index++) {
      if (isMap) {
        ((MapMessage) message).setString(NAMES.get(index), text);
      }
      message.setObjectProperty(NAMES.get(index), VALUES.get(index));
    }
    message.setLongProperty(NUMBER, number);
    return message;
  }

  @Override
  public boolean isWhole(Message message) throws JMSException {
    for (int index = 0; index < COUNT; index++) {
      String name = NAMES.get(index);
      if (!VALUES.get(index).equals(message.getObjectProperty(name))
          || (isMap && !text.equals(((MapMessage) message).getString(name)))) {
        return false;
      }
    }
    return isMap || (message instanceof TextMessage received && text.equals(received.getText()));
  }
}
