package io.postern.jms.message;

import io.postern.jms.destination.Destinations;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.jspecify.annotations.Nullable;

/** The header fields of a message. The thread that has the message owns them. */
abstract class MessageHeaders implements Message {
  /** What arrived, if the message was received. */
  @Nullable Deliver delivery;

  @Nullable ReceiveContext receiveContext;

  private @Nullable Descriptor receivedDescriptor;

  /** A string, or a {@link MessageId} that is formatted on first use. */
  private @Nullable Object id;

  private long timestamp;
  private @Nullable String correlationId;
  private @Nullable Destination replyTo;
  private @Nullable Destination destination;
  private int deliveryMode = DEFAULT_DELIVERY_MODE;
  private boolean redelivered;
  private @Nullable String type;
  private long expiration;
  private long deliveryTime;
  private int priority = DEFAULT_PRIORITY;

  /** Fills the fields of a received message, once, and returns its descriptor. */
  final @Nullable Descriptor decode() {
    if (receivedDescriptor == null && delivery != null && receiveContext != null) {
      Descriptor descriptor = delivery.message().descriptor();
      Address reply = descriptor.replyTo();
      stamp(descriptor, Destinations.at(descriptor.destination(), receiveContext.client()));
      replyTo = reply == null ? null : Destinations.at(reply, receiveContext.client());
      correlationId = descriptor.correlationId();
      type = descriptor.type();
      redelivered = delivery.count() > 1;
      receivedDescriptor = descriptor;
    }
    return receivedDescriptor;
  }

  /** Sets the fields that a send decides. */
  final void stamp(Descriptor sent, Destination to) {
    id = sent.id();
    timestamp = sent.timestamp();
    destination = to;
    deliveryMode = Messages.deliveryMode(sent);
    expiration = sent.expiration();
    deliveryTime = Messages.deliveryTime(sent);
    priority = sent.priority();
  }

  @Override
  public @Nullable String getJMSMessageID() {
    decode();
    String text = id == null ? null : id.toString();
    id = text;
    return text;
  }

  @Override
  public void setJMSMessageID(@Nullable String id) {
    decode();
    this.id = id;
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    return CorrelationIds.toBytes(getJMSCorrelationID());
  }

  @Override
  public void setJMSCorrelationIDAsBytes(byte @Nullable [] bytes) {
    setJMSCorrelationID(CorrelationIds.ofBytes(bytes));
  }

  @Override
  public long getJMSTimestamp() {
    decode();
    return timestamp;
  }

  @Override
  public void setJMSTimestamp(long timestamp) {
    decode();
    this.timestamp = timestamp;
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    decode();
    return correlationId;
  }

  @Override
  public void setJMSCorrelationID(@Nullable String correlationId) {
    decode();
    this.correlationId = correlationId;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() {
    decode();
    return replyTo;
  }

  @Override
  public void setJMSReplyTo(@Nullable Destination replyTo) {
    decode();
    this.replyTo = replyTo;
  }

  @Override
  public @Nullable Destination getJMSDestination() {
    decode();
    return destination;
  }

  @Override
  public void setJMSDestination(@Nullable Destination destination) {
    decode();
    this.destination = destination;
  }

  @Override
  public int getJMSDeliveryMode() {
    decode();
    return deliveryMode;
  }

  @Override
  public void setJMSDeliveryMode(int deliveryMode) {
    decode();
    this.deliveryMode = deliveryMode;
  }

  @Override
  public boolean getJMSRedelivered() {
    decode();
    return redelivered;
  }

  @Override
  public void setJMSRedelivered(boolean redelivered) {
    decode();
    this.redelivered = redelivered;
  }

  @Override
  public @Nullable String getJMSType() {
    decode();
    return type;
  }

  @Override
  public void setJMSType(@Nullable String type) {
    decode();
    this.type = type;
  }

  @Override
  public long getJMSExpiration() {
    decode();
    return expiration;
  }

  @Override
  public void setJMSExpiration(long expiration) {
    decode();
    this.expiration = expiration;
  }

  @Override
  public long getJMSDeliveryTime() {
    decode();
    return deliveryTime;
  }

  @Override
  public void setJMSDeliveryTime(long deliveryTime) {
    decode();
    this.deliveryTime = deliveryTime;
  }

  @Override
  public int getJMSPriority() {
    decode();
    return priority;
  }

  @Override
  public void setJMSPriority(int priority) {
    decode();
    this.priority = priority;
  }

  @Override
  public void acknowledge() throws JMSException {
    if (receiveContext != null) {
      receiveContext.acknowledger().acknowledge();
    }
  }
}
