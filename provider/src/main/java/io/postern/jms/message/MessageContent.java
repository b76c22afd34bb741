package io.postern.jms.message;

import io.postern.transport.message.BodyType;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The body, correlation id and type of any provider's message, read through the JMS interfaces
 * alone, to be written into a message of another provider.
 */
public record MessageContent(
    BodyType bodyType,
    @Nullable Object body,
    @Nullable String correlationId,
    @Nullable String type) {

  /** Deserialises a body, which is the only way that JMS gives to copy one. */
  public interface ObjectReader {
    @Nullable Serializable read(ObjectMessage message) throws JMSException;
  }

  /** Reads a bytes or stream body from its current position. */
  public static MessageContent of(Message message, ObjectReader objects) throws JMSException {
    if (message instanceof TextMessage text) {
      return of(message, BodyType.TEXT, text.getText());
    } else if (message instanceof ObjectMessage object) {
      return of(message, BodyType.OBJECT, objects.read(object));
    } else if (message instanceof BytesMessage bytes) {
      byte[] content = new byte[Math.toIntExact(bytes.getBodyLength())];
      bytes.readBytes(content);
      return of(message, BodyType.BYTES, content);
    } else if (message instanceof MapMessage map) {
      Map<String, @Nullable Object> entries = new LinkedHashMap<>();
      for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
        String name = (String) names.nextElement();
        entries.put(name, map.getObject(name));
      }
      return of(message, BodyType.MAP, entries);
    } else if (message instanceof StreamMessage stream) {
      return of(message, BodyType.STREAM, fields(stream));
    }
    return of(message, BodyType.NONE, null);
  }

  private static MessageContent of(Message message, BodyType bodyType, @Nullable Object body)
      throws JMSException {
    return new MessageContent(bodyType, body, message.getJMSCorrelationID(), message.getJMSType());
  }

  private static List<@Nullable Object> fields(StreamMessage message) throws JMSException {
    List<@Nullable Object> fields = new ArrayList<>();
    try {
      while (true) {
        fields.add(message.readObject());
      }
    } catch (MessageEOFException end) {
      return fields;
    }
  }

  /** Those of a message's properties whose names are wanted. */
  public static Map<String, @Nullable Object> properties(Message message, Predicate<String> wanted)
      throws JMSException {
    Map<String, @Nullable Object> properties = new LinkedHashMap<>();
    for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      if (wanted.test(name)) {
        properties.put(name, message.getObjectProperty(name));
      }
    }
    return properties;
  }

  /** Fills a new message that was made for this type of body. */
  public void writeTo(Message copy) throws JMSException {
    if (bodyType == BodyType.TEXT) {
      ((TextMessage) copy).setText((String) body);
    } else if (bodyType == BodyType.OBJECT) {
      ((ObjectMessage) copy).setObject((Serializable) body);
    } else if (body instanceof byte[] bytes) {
      ((BytesMessage) copy).writeBytes(bytes);
    } else if (body instanceof Map<?, ?> entries) {
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        ((MapMessage) copy).setObject((String) entry.getKey(), entry.getValue());
      }
    } else if (body instanceof List<?> fields) {
      for (Object field : fields) {
        ((StreamMessage) copy).writeObject(field);
      }
    }
    copy.setJMSCorrelationID(correlationId);
    copy.setJMSType(type);
  }
}
