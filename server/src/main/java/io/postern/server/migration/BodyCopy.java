package io.postern.server.migration;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message's body, apart from any provider.
 *
 * @param bytes roughly the memory that it holds
 */
record BodyCopy(Factory factory, long bytes) {
  /** JMS does not tell an object's size. This keeps a batch of them small. */
  private static final long OBJECT_BYTES = 256 << 10;

  /** Makes a message with the body. */
  interface Factory {
    Message create(Session session) throws JMSException;
  }

  static BodyCopy of(Message message, ObjectMessagePolicy objects) throws JMSException {
    if (message instanceof TextMessage textual) {
      String text = textual.getText();
      return new BodyCopy(session -> session.createTextMessage(text), sizeOf(text));
    } else if (message instanceof ObjectMessage holder) {
      Serializable object = objects.read(holder);
      return new BodyCopy(session -> session.createObjectMessage(object), OBJECT_BYTES);
    } else if (message instanceof BytesMessage bytes) {
      return ofBytes(bytes);
    } else if (message instanceof MapMessage map) {
      return ofMap(map);
    } else if (message instanceof StreamMessage stream) {
      return ofStream(stream);
    }
    return new BodyCopy(Session::createMessage, 0);
  }

  private static BodyCopy ofBytes(BytesMessage message) throws JMSException {
    byte[] content = new byte[Math.toIntExact(message.getBodyLength())];
    message.readBytes(content);
    Factory factory =
        session -> {
          BytesMessage copy = session.createBytesMessage();
          copy.writeBytes(content);
          return copy;
        };
    return new BodyCopy(factory, content.length);
  }

  private static BodyCopy ofMap(MapMessage message) throws JMSException {
    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
    for (Enumeration<?> names = message.getMapNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      entries.put(name, message.getObject(name));
    }
    Factory factory =
        session -> {
          MapMessage copy = session.createMapMessage();
          for (Map.Entry<String, @Nullable Object> entry : entries.entrySet()) {
            copy.setObject(entry.getKey(), entry.getValue());
          }
          return copy;
        };
    return new BodyCopy(factory, sizeOfAll(entries.values()));
  }

  private static BodyCopy ofStream(StreamMessage message) throws JMSException {
    List<@Nullable Object> fields = new ArrayList<>();
    Factory factory =
        session -> {
          StreamMessage copy = session.createStreamMessage();
          for (Object field : fields) {
            copy.writeObject(field);
          }
          return copy;
        };
    try {
      while (true) {
        fields.add(message.readObject());
      }
    } catch (MessageEOFException end) {
      return new BodyCopy(factory, sizeOfAll(fields));
    }
  }

  private static long sizeOfAll(Collection<@Nullable Object> values) {
    return values.stream().mapToLong(BodyCopy::sizeOf).sum();
  }

  private static long sizeOf(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length();
    }
    return value instanceof byte[] bytes ? bytes.length : Long.BYTES;
  }
}
