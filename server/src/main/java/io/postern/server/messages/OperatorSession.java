package io.postern.server.messages;

import static io.postern.server.messages.OperatorConnection.REQUEST;
import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.manager.definition.Attribute;
import io.postern.transport.Reason;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * A transacted session that handles messages as they are encoded, so that a moved message keeps its
 * id and nothing is ever deserialised. A connection has at most one, on the same thread.
 */
public final class OperatorSession {
  private static final int SESSION = 1;
  private static final int PAGE_MESSAGES = 256;
  private static final int PAGE_BYTES = 4 * 1024 * 1024;

  private final OperatorConnection connection;
  private final UUID sender = UUID.randomUUID();
  private long sequence;
  private int consumers;

  public OperatorSession(OperatorConnection connection) {
    this.connection = connection;
    connection.write(new OpenSession(SESSION, NO_REQUEST, UUID.randomUUID()));
  }

  /** The queue manager's time. */
  public long nowMs() {
    return connection.nowMs();
  }

  /** Who the messages that it makes are from. */
  public String user() {
    return connection.user();
  }

  public MessageId newMessageId() {
    return MessageId.of(sender, ++sequence);
  }

  /** Refuses a destination that is unknown or closed to this user. */
  public void check(Address destination) {
    connection.call(new Check(REQUEST, destination), Checked.class);
  }

  /** The queue that the queue manager's DEADQ names. */
  public Address deadLetterQueue() {
    InquireDisposal inquiry = new InquireDisposal(REQUEST, Attribute.DEADQ.defaultValue());
    String name = connection.call(inquiry, DisposalQueues.class).deadLetterQueue();
    if (name.isEmpty()) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(
          connection.manager() + " has no DEADQ. Name a queue");
    }
    return Address.queue(name);
  }

  /**
   * Shows the waiting messages of a queue to a visitor, in order, while that returns true.
   *
   * @return how many it passed over, because they do not fit in the heap
   */
  public long browse(Address queue, String selector, Predicate<Deliver> visitor) {
    AtomicLong skipped = new AtomicLong();
    Predicate<Deliver> step =
        delivery -> {
          if (OperatorConnection.hasMessage(delivery)) {
            return visitor.test(delivery);
          }
          skipped.incrementAndGet();
          return true;
        };
    browsePages(queue, selector, page -> page.stream().allMatch(step));
    return skipped.get();
  }

  void browsePages(Address queue, String selector, Predicate<List<Deliver>> visitor) {
    int browser = open(new Source(queue, Source.Mode.BROWSE, selector, "", false));
    List<Deliver> page = fetch(browser, PAGE_MESSAGES, 0);
    while (!page.isEmpty() && visitor.test(page)) {
      page = fetch(browser, PAGE_MESSAGES, 0);
    }
    connection.call(new CloseConsumer(SESSION, REQUEST, new AckPosition(browser, 0)), Done.class);
  }

  /** Opens a consumer or a browser, and returns its number. */
  public int open(Source source) {
    connection.call(new OpenConsumer(SESSION, REQUEST, ++consumers, source), Done.class);
    return consumers;
  }

  /** Fetches the available messages up to a limit, or waits a while for the first to arrive. */
  public List<Deliver> fetch(int consumer, int limit, long waitMs) {
    connection.write(new Credit(SESSION, consumer, Math.min(limit, PAGE_MESSAGES), PAGE_BYTES));
    connection.awaitDelivery(waitMs);
    connection.call(new Drain(SESSION, REQUEST, consumer), Done.class);
    return connection.takeDeliveries();
  }

  /** Consumes, in the open transaction, those of these messages that are still on the queue. */
  List<Envelope> takeById(Address queue, List<MessageId> ids) {
    int first = consumers + 1;
    for (MessageId id : ids) {
      Source source = Source.consuming(queue, "JMSMessageID = '" + id + "'");
      connection.write(new OpenConsumer(SESSION, NO_REQUEST, ++consumers, source));
      connection.write(new Credit(SESSION, consumers, 1, 1));
      connection.write(new Drain(SESSION, REQUEST, consumers));
    }
    ids.forEach(id -> connection.answer(Done.class));
    for (int consumer = first; consumer <= consumers; consumer++) {
      connection.write(new CloseConsumer(SESSION, NO_REQUEST, new AckPosition(consumer, 1)));
    }
    List<Envelope> taken = new ArrayList<>();
    for (Deliver delivery : connection.takeDeliveries()) {
      if (!OperatorConnection.hasMessage(delivery)) {
        throw OperatorConnection.tooLong("A second copy of a message");
      }
      taken.add(delivery.message());
    }
    return taken;
  }

  /** Sends in the open transaction. If the message is refused, the commit says so. */
  public void send(Envelope message) {
    connection.write(new Send(SESSION, NO_REQUEST, ++sequence, true, message));
  }

  /** Commits the sends, the messages taken by id, and the deliveries up to each position. */
  public void commit(AckPosition... taken) {
    connection.call(
        new Settle(SESSION, REQUEST, ++sequence, SettleAction.COMMIT, List.of(taken)), Done.class);
  }
}
