package io.postern.jms.session;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.protocol.DestinationCache;
import io.postern.jms.destination.DestinationName;
import io.postern.jms.destination.Destinations;
import io.postern.jms.error.Errors;
import io.postern.jms.message.JmsMessage;
import io.postern.jms.message.Messages;
import io.postern.transport.Reason;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns a message and its options into one send, for both APIs. Its session's thread owns it. */
public final class MessageSender {
  private final JmsSession session;
  private final ClientConnection client;
  private DestinationCache.@Nullable CachedDestination lastDestination;

  public MessageSender(JmsSession session) {
    this.session = session;
    client = session.connection.client;
  }

  /** The cached check of a destination. It throws if nothing can be sent there. */
  Checked check(DestinationName name) throws JMSException {
    lastDestination = Errors.get(() -> client.check(name.address(), lastDestination));
    return lastDestination.checked();
  }

  /** Sends a message; with a listener, asynchronously. */
  public void send(
      @Nullable Destination destination,
      @Nullable Message message,
      SendOptions options,
      @Nullable CompletionListener listener)
      throws JMSException {
    session.checkOpen();
    BranchId branch = Errors.get(session.clientSession::beginSend);
    DestinationName name = Destinations.nameOf(destination);
    if (message == null) {
      throw new MessageFormatException("The message to send is null");
    }
    JmsMessage own = Messages.toPostern(message);
    Descriptor descriptor = describe(own, name, options);
    Envelope envelope = Messages.encode(own, descriptor, name);
    if (envelope.length() > Envelope.MAX_LENGTH || envelope.size() > Envelope.MAX_ENCODED_LENGTH) {
      throw Errors.of(
          Reason.MSG_TOO_BIG_FOR_Q_MGR.because(
              "A message of %s bytes for %s is over the limit of %s. Send it in parts"
                  .formatted(envelope.size(), name.address(), Envelope.MAX_LENGTH)));
    }
    // Set the headers before sending: a reply may reach another thread before the send returns.
    Messages.stamp(message, descriptor, Objects.requireNonNull(destination));
    ClientSession sender = session.clientSession;
    Address replyTo = descriptor.replyTo();
    if (listener != null) {
      check(name);
      session.completions.add(
          Errors.get(() -> sender.sendAsynchronously(envelope, branch)), message, listener);
    } else if (replyTo != null && client.destinations().needsAuthorityCheck(replyTo)) {
      // The first send with this reply-to waits, so that a lack of authority fails this call.
      Errors.run(() -> sender.send(envelope, branch, false));
      client.destinations().accepted(replyTo);
    } else {
      // The queue manager may refuse an order, which no check of the destination foresees.
      boolean awaited =
          !sender.isTransacted() && (descriptor.persistent() || envelope.mayGiveOrders());
      boolean prevalidated = !awaited && envelope.length() <= check(name).maxAsyncLength();
      Errors.run(() -> sender.send(envelope, branch, prevalidated));
    }
  }

  private Descriptor describe(JmsMessage message, DestinationName name, SendOptions options)
      throws JMSException {
    int mode = name.persistence() > 0 ? name.persistence() : options.deliveryMode();
    boolean persistent =
        name.persistence() == DestinationName.OF_QUEUE
            ? check(name).persistent()
            : mode == DeliveryMode.PERSISTENT;
    int priority =
        switch (name.priority()) {
          case DestinationName.OF_QUEUE -> check(name).priority();
          case DestinationName.OF_APPLICATION -> options.priority();
          default -> name.priority();
        };
    long timeToLive = name.expiryMs() >= 0 ? name.expiryMs() : options.timeToLive();
    Destination replyTo = message.getJMSReplyTo();
    boolean timed = timeToLive > 0 || options.deliveryDelay() > 0;
    long now = timed ? Errors.get(client::freshNowMs) : client.nowMs();
    MessageId chosenId = Messages.chosenId(message);
    return new Descriptor(
        chosenId != null ? chosenId : session.clientSession.nextMessageId(),
        Messages.bodyType(message),
        persistent,
        priority,
        now,
        after(now, timeToLive),
        after(now, options.deliveryDelay()),
        name.address(),
        replyTo == null ? null : Destinations.nameOf(replyTo).address(),
        message.getJMSCorrelationID(),
        name.descriptorOnly() ? null : message.getJMSType(),
        client.settings().user(),
        client.settings().application(),
        0);
  }

  /** The end of a period, or zero if there is no period. */
  private static long after(long now, long periodMs) {
    return periodMs <= 0 ? 0 : now + Math.min(periodMs, Long.MAX_VALUE - now);
  }
}
