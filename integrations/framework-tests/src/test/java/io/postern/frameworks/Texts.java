package io.postern.frameworks;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Reads the bodies of text messages. */
final class Texts {
  private Texts() {}

  static String of(Message message) {
    try {
      return message.getBody(String.class);
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }

  /** All that waits on a queue. */
  static List<String> on(ConnectionFactory factory, String queue) throws JMSException {
    try (Connection connection = factory.createConnection()) {
      connection.start();
      Session session = connection.createSession();
      Enumeration<?> messages = session.createBrowser(session.createQueue(queue)).getEnumeration();
      return Collections.list(messages).stream().map(each -> of((Message) each)).toList();
    }
  }
}
