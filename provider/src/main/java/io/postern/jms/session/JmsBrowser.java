package io.postern.jms.session;

import io.postern.jms.client.ClientConsumer;
import io.postern.jms.error.Errors;
import io.postern.jms.message.Messages;
import io.postern.jms.message.ReceiveContext;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Source;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A browser. Each enumeration walks the queue afresh, a page at a time, on its session's thread.
 */
final class JmsBrowser implements QueueBrowser {
  private final JmsSession session;
  private final Queue queue;
  private final Source source;
  private final ReceiveContext receiveContext;

  /** Weak, because the session ends the oldest enumerations by itself. */
  private final Set<ClientConsumer> cursors =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private volatile boolean closed;

  JmsBrowser(JmsSession session, Queue queue, Source source) {
    this.session = session;
    this.queue = queue;
    this.source = source;
    receiveContext =
        new ReceiveContext(session.connection.client, session.connection.allowedClasses, () -> {});
  }

  private void checkOpen() throws JMSException {
    session.checkOpen();
    if (closed) {
      throw Errors.closed("browser");
    }
  }

  @Override
  public Queue getQueue() throws JMSException {
    checkOpen();
    return queue;
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return source.selector().isEmpty() ? null : source.selector();
  }

  @Override
  public Enumeration<Message> getEnumeration() throws JMSException {
    checkOpen();
    ClientConsumer cursor = session.open(source);
    cursors.add(cursor);
    return new MessageEnumeration(cursor);
  }

  @Override
  public void close() {
    closed = true;
    new ArrayList<>(cursors).forEach(this::end);
  }

  private void end(ClientConsumer cursor) {
    cursors.remove(cursor);
    cursor.close();
  }

  @SuppressWarnings("JdkObsolete") // The JMS interface asks for an Enumeration.
  private final class MessageEnumeration implements Enumeration<Message> {
    private final ClientConsumer cursor;
    private Iterator<Deliver> page = Collections.emptyIterator();

    MessageEnumeration(ClientConsumer cursor) {
      this.cursor = cursor;
    }

    @Override
    public boolean hasMoreElements() {
      if (!page.hasNext() && cursors.contains(cursor)) {
        page = Unchecked.get(() -> Errors.get(cursor::nextPage)).iterator();
        if (!page.hasNext()) {
          end(cursor);
        }
      }
      return page.hasNext();
    }

    @Override
    public Message nextElement() {
      if (!hasMoreElements()) {
        throw new NoSuchElementException("The browser has seen every message on " + queue);
      }
      return Messages.received(page.next(), receiveContext);
    }
  }
}
