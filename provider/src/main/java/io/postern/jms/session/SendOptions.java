package io.postern.jms.session;

import io.postern.transport.message.Descriptor;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** How a message is to be sent, as the application asks. Times are in milliseconds. */
public record SendOptions(int deliveryMode, int priority, long timeToLive, long deliveryDelay) {
  public static final SendOptions DEFAULT =
      new SendOptions(
          Message.DEFAULT_DELIVERY_MODE,
          Message.DEFAULT_PRIORITY,
          Message.DEFAULT_TIME_TO_LIVE,
          Message.DEFAULT_DELIVERY_DELAY);

  public SendOptions with(int newMode, int newPriority, long newTimeToLive) throws JMSException {
    if (newMode != DeliveryMode.PERSISTENT && newMode != DeliveryMode.NON_PERSISTENT) {
      throw new JMSException(newMode + " is not a delivery mode. Use a constant of DeliveryMode");
    }
    if (newPriority < 0 || newPriority > Descriptor.MAX_PRIORITY) {
      throw new JMSException("The priority " + newPriority + " is not from 0 to 9");
    }
    return new SendOptions(newMode, newPriority, newTimeToLive, deliveryDelay);
  }

  public SendOptions withDeliveryMode(int newMode) throws JMSException {
    return with(newMode, priority, timeToLive);
  }

  public SendOptions withPriority(int newPriority) throws JMSException {
    return with(deliveryMode, newPriority, timeToLive);
  }

  public SendOptions withTimeToLive(long newTimeToLive) throws JMSException {
    return with(deliveryMode, priority, newTimeToLive);
  }

  public SendOptions withDeliveryDelay(long newDelay) throws JMSException {
    if (newDelay < 0) {
      throw new JMSException("The delivery delay " + newDelay + " is negative");
    }
    return new SendOptions(deliveryMode, priority, timeToLive, newDelay);
  }
}
