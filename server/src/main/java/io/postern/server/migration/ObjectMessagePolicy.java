package io.postern.server.migration;

import io.postern.jms.message.AllowedClasses;
import io.postern.transport.message.Envelope;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.ObjectMessage;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which ObjectMessages may be read. JMS gives no way to copy one without deserialising it, and the
 * other provider does that in its own code, so the filter is put in at the level of the JVM. It
 * applies only while a body is being read, since JNDI may need to deserialise too.
 */
public final class ObjectMessagePolicy {
  private static final ThreadLocal<@Nullable ObjectInputFilter> READING = new ThreadLocal<>();

  private final @Nullable AllowedClasses allowed;

  private ObjectMessagePolicy(@Nullable AllowedClasses allowed) {
    this.allowed = allowed;
  }

  /** Call it once, before anything in this JVM deserialises. With null, nothing is allowed. */
  public static ObjectMessagePolicy install(@Nullable String patterns) {
    if (patterns == null) {
      return new ObjectMessagePolicy(null);
    }
    AllowedClasses allowed = AllowedClasses.only("--allow-classes", patterns);
    ObjectInputFilter.Config.setSerialFilterFactory(
        (current, requested) -> {
          ObjectInputFilter reading = READING.get();
          return reading == null ? requested : ObjectInputFilter.merge(reading, requested);
        });
    return new ObjectMessagePolicy(allowed);
  }

  @Nullable Serializable read(ObjectMessage message) throws JMSException {
    String id = message.getJMSMessageID();
    if (allowed == null) {
      throw new UnfitMessageException(
          "message " + id + " is an ObjectMessage. Name its classes in --allow-classes");
    }
    AllowedClasses.BodyFilter filter = allowed.newFilter(Envelope.MAX_LENGTH);
    READING.set(filter);
    try {
      return message.getObject();
    } catch (JMSException | JMSRuntimeException | StackOverflowError e) {
      throw new UnfitMessageException(
          "the object in message %s cannot be read: %s"
              .formatted(id, Objects.requireNonNullElse(filter.rejection(), e)));
    } finally {
      READING.remove();
    }
  }
}
