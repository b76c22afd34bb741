package io.postern.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics and subscriptions, through Qpid JMS. */
class TopicsTest extends Served {
  @Test
  void eachSubscriberGetsACopyUnlessItIsLocal() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Session other = session(Session.AUTO_ACKNOWLEDGE);
    Topic topic = session.createTopic("prices/eu");
    MessageConsumer wildcard = other.createConsumer(other.createTopic("prices/#"));
    MessageConsumer noLocal = session.createConsumer(topic, null, true);
    send(session, topic, "local");
    send(other, topic, "remote");
    assertThat(next(wildcard).getJMSDestination()).isEqualTo(topic);
    assertThat(text(wildcard)).isEqualTo("remote");
    assertThat(text(noLocal)).isEqualTo("remote");
  }

  @Test
  void aDurableSubscriptionLastsUntilItIsUnsubscribed() throws Exception {
    Connection first = connect("jms.clientID=till");
    Topic topic = first.createSession().createTopic("durable");
    first.createSession().createDurableConsumer(topic, "news");
    assertThatThrownBy(() -> connect("jms.clientID=till"))
        .isInstanceOf(InvalidClientIDException.class);
    first.close();
    Session session = connect("jms.clientID=till").createSession();
    send(session, topic, "while away");
    try (MessageConsumer consumer = session.createDurableConsumer(topic, "news")) {
      assertThat(text(consumer)).isEqualTo("while away");
    }
    session.unsubscribe("news");
    assertThatThrownBy(() -> session.unsubscribe("news"))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void connectionsWithNoClientIdShareASubscription(boolean durable) throws Exception {
    List<Session> sessions = new ArrayList<>();
    List<MessageConsumer> consumers = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      Session session = connect("jms.prefetchPolicy.all=0").createSession();
      Topic topic = session.createTopic("shared");
      sessions.add(session);
      consumers.add(
          durable
              ? session.createSharedDurableConsumer(topic, "work")
              : session.createSharedConsumer(topic, "work"));
    }
    send(sessions.get(0), sessions.get(0).createTopic("shared"), "a", "b");
    assertThat(text(consumers.get(0))).isEqualTo("a");
    assertThat(text(consumers.get(1))).isEqualTo("b");
    consumers.get(0).close();
    if (durable) {
      assertThatThrownBy(() -> sessions.get(0).unsubscribe("work")).hasMessageContaining("2429");
      consumers.get(1).close();
      sessions.get(1).unsubscribe("work");
    }
  }

  @Test
  void aTemporaryTopicServesItsOwnConnection() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    TemporaryTopic topic = session.createTemporaryTopic();
    MessageConsumer one = session.createConsumer(topic);
    MessageConsumer other = session.createConsumer(topic);
    send(session, topic, "both");
    assertThat(List.of(text(one), text(other))).containsExactly("both", "both");
  }
}
