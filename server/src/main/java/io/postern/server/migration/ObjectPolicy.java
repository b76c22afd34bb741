package io.postern.server.migration;

import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.ObjectMessage;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Which ObjectMessages may be read. JMS gives no way to copy one without deserialising it, and the
 * other provider does that in its own code, so the filter is put in at the level of the JVM. It
 * applies only while a body is being read, since JNDI may need to deserialise too.
 */
public final class ObjectPolicy {
  private static final String LIMITS = "maxdepth=24;maxrefs=10000000;maxarray=104857600";
  private static final ThreadLocal<@Nullable ObjectInputFilter> READING = new ThreadLocal<>();

  private final @Nullable ObjectInputFilter allowed;

  private ObjectPolicy(@Nullable ObjectInputFilter allowed) {
    this.allowed = allowed;
  }

  /** Call it once, before anything in this JVM deserialises. With null, nothing is allowed. */
  public static ObjectPolicy install(@Nullable String patterns) {
    if (patterns == null) {
      return new ObjectPolicy(null);
    }
    String listed = patterns.replace(',', ';').replace(" ", "");
    ObjectInputFilter allowed =
        ObjectInputFilter.Config.createFilter(String.join(";", LIMITS, listed, "!*"));
    ObjectInputFilter.Config.setSerialFilterFactory(
        (current, requested) -> {
          ObjectInputFilter reading = READING.get();
          return reading == null ? requested : ObjectInputFilter.merge(reading, requested);
        });
    return new ObjectPolicy(allowed);
  }

  @Nullable Serializable read(ObjectMessage message) throws JMSException {
    String id = message.getJMSMessageID();
    if (allowed == null) {
      throw new UnfitMessageException(
          "message " + id + " is an ObjectMessage. Name its classes in --allow-classes");
    }
    StringBuilder refused = new StringBuilder();
    READING.set(
        info -> {
          ObjectInputFilter.Status status = allowed.checkInput(info);
          if (status == ObjectInputFilter.Status.REJECTED && refused.isEmpty()) {
            refused.append(info.serialClass()).append(" is outside --allow-classes or its limits");
          }
          return status;
        });
    try {
      return message.getObject();
    } catch (JMSException | JMSRuntimeException e) {
      throw new UnfitMessageException(
          "the object in message %s cannot be read: %s"
              .formatted(id, refused.isEmpty() ? e : refused));
    } finally {
      READING.remove();
    }
  }
}
