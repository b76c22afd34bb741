package io.postern.jms.message;

import io.postern.jms.error.Errors;
import io.postern.transport.message.BodyType;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A message that holds a serialised snapshot of an object. */
final class JmsObjectMessage extends JmsMessage implements ObjectMessage {
  /** What this JVM serialised itself, which needs no filter. */
  private @Nullable ByteBuffer snapshot;

  @Override
  BodyType bodyType() {
    return BodyType.OBJECT;
  }

  @Override
  @Nullable ByteBuffer encodeBody() {
    return snapshot;
  }

  @Override
  @Nullable Object body() throws JMSException {
    return getObject();
  }

  @Override
  public void clearBody() {
    super.clearBody();
    snapshot = null;
  }

  @Override
  public void setObject(@Nullable Serializable object) throws JMSException {
    checkWritable();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    } catch (IOException e) {
      throw Errors.caused(new MessageFormatException("The object cannot be serialised: " + e), e);
    }
    snapshot = object == null ? null : ByteBuffer.wrap(bytes.toByteArray());
  }

  @Override
  public @Nullable Serializable getObject() throws JMSException {
    if (receivedBody == null || receiveContext == null) {
      return snapshot == null ? null : read(snapshot, null);
    }
    AllowedClasses.BodyFilter filter =
        receiveContext.allowedClasses().newFilter(receivedBody.remaining());
    try {
      return read(receivedBody, filter);
    } catch (MessageFormatException e) {
      String rejection = filter.rejection();
      throw rejection == null
          ? e
          : new MessageFormatException("The body of " + this + " was not read: " + rejection);
    }
  }

  @SuppressWarnings("BanSerializableRead") // What came from elsewhere is read behind the filter.
  private Serializable read(ByteBuffer bytes, @Nullable ObjectInputFilter filter)
      throws MessageFormatException {
    try (ObjectInputStream in = new ApplicationInput(bytes, filter != null)) {
      if (filter != null) {
        // A stream's own filter would otherwise take the place of the JVM's.
        in.setObjectInputFilter(ObjectInputFilter.merge(filter, in.getObjectInputFilter()));
      }
      return (Serializable) in.readObject();
    } catch (IOException | ClassNotFoundException | RuntimeException e) {
      throw malformed(e);
    } catch (StackOverflowError e) {
      throw malformed(new InvalidObjectException("it holds itself, or is nested too deeply"));
    }
  }

  /** Resolves classes through the context class loader, as an application server requires. */
  private static final class ApplicationInput extends ObjectInputStream {
    private final HashCosts costs;

    @SuppressWarnings("ByteBufferBackingArray") // Both kinds of body are views of a whole array.
    ApplicationInput(ByteBuffer bytes, boolean guarded) throws IOException {
      super(new ByteArrayInputStream(bytes.array(), bytes.position(), bytes.remaining()));
      costs = new HashCosts(bytes.remaining());
      enableResolveObject(guarded);
    }

    @Override
    protected Object resolveObject(Object read) throws IOException {
      costs.add(read);
      return read;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(type.getName(), false, Thread.currentThread().getContextClassLoader());
      } catch (ClassNotFoundException e) {
        return super.resolveClass(type);
      }
    }
  }
}
