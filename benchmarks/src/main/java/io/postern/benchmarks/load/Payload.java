package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;

/** Makes numbered messages of one kind and size, and checks them. One thread owns an instance. */
interface Payload {
  /** The property that holds a message's number. */
  String NUMBER = "seq";

  Message create(Session session, long number) throws JMSException;

  /** Reads all of a message, and says whether it is as it was made. */
  boolean isWhole(Message message) throws JMSException;

  /** The number of a message that has arrived whole. */
  default long check(Message message) throws JMSException {
    long number = message.getLongProperty(NUMBER);
    if (!isWhole(message)) {
      throw new IllegalStateException("Message " + number + " arrived changed");
    }
    return number;
  }
}
