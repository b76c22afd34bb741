package io.postern.server.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.QueueManager;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The duplicate ids of the bridge's copies, whose originals all have one id and timestamp. */
class MessageCopyTest {
  private static QueueManager manager;
  private static Connection connection;
  private static Session session;

  @BeforeAll
  static void connect(@TempDir Path folder) throws IOException, JMSException {
    manager = QueueManager.builder("COPIES").data(folder).start();
    connection = new PosternConnectionFactory(manager.url()).createConnection();
    connection.start();
    session = connection.createSession(Session.SESSION_TRANSACTED);
  }

  @AfterAll
  static void close() throws JMSException {
    connection.close();
    manager.close();
  }

  private static Message original(String text, String property, Object value) throws JMSException {
    Message message = session.createTextMessage(text);
    message.setJMSMessageID("ID:1");
    message.setObjectProperty(property, value);
    return message;
  }

  private static List<Message> carry(String name, boolean toPostern, Message... originals)
      throws JMSException {
    Queue target = new PosternQueue(name);
    try (MessageProducer producer = session.createProducer(target)) {
      for (Message original : originals) {
        new MessageCopy(original, ObjectMessage::getObject, "source", 100, toPostern)
            .send(session, producer);
      }
      session.commit();
    }
    List<Message> copies = new ArrayList<>();
    for (Enumeration<?> all = session.createBrowser(target).getEnumeration();
        all.hasMoreElements(); ) {
      copies.add((Message) all.nextElement());
    }
    return copies;
  }

  @Test
  void messagesThatShareAnIdAreRepeatsOnlyIfTheyShareTheirContent() throws JMSException {
    Message redelivered = original("one", "part", 1);
    redelivered.setIntProperty("JMS_IBM_MQMD_BackoutCount", 1);
    assertThat(
            carry(
                "SHARED.ID",
                true,
                original("one", "part", 1),
                original("two", "part", 1),
                original("two", "part", 2),
                redelivered))
        .extracting(copy -> copy.getBody(String.class) + copy.getIntProperty("part"))
        .containsExactly("one1", "two1", "two2");
  }

  @Test
  void anotherProviderIsNotAskedToDetectDuplicates() throws JMSException {
    Message copy = carry("OUT", false, original("", "_AMQ_DUPL_ID", "k")).get(0);
    assertThat(copy.getStringProperty("_AMQ_DUPL_ID")).isNull();
    assertThat(copy.getStringProperty("JMS_Postern_DuplicateId")).isEqualTo("k");
  }

  @Test
  void theSourcesScheduleIsLeftOut() throws JMSException {
    assertThat(carry("DUE", true, original("", "_AMQ_SCHED_DELIVERY", "soon"))).hasSize(1);
  }
}
