package io.postern.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

class SpringTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private static void serveUpperCase(ConnectionFactory factory) {
    SessionAwareMessageListener<TextMessage> service =
        (request, session) -> {
          Message reply = session.createTextMessage(request.getText().toUpperCase(Locale.ROOT));
          session.createProducer(request.getJMSReplyTo()).send(reply);
        };
    DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
    container.setConnectionFactory(factory);
    container.setDestination(qm.queue);
    container.setSessionTransacted(true);
    container.setConcurrency("2");
    container.setReceiveTimeout(100);
    container.setMessageListener(service);
    container.afterPropertiesSet();
    container.start();
    qm.<AutoCloseable>closing(container::shutdown);
  }

  private static String ask(ConnectionFactory factory, String text) throws JMSException {
    JmsTemplate template = new JmsTemplate(factory);
    template.setReceiveTimeout(Fixture.PATIENCE_MS);
    return template
        .sendAndReceive(qm.queue, session -> session.createTextMessage(text))
        .getBody(String.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTemplateAndAContainerDoRequestAndReply(boolean inVm) throws Exception {
    ConnectionFactory factory = new PosternConnectionFactory(inVm ? "vm://QM1" : qm.manager.url());
    serveUpperCase(factory);
    for (int i = 0; i < 10; i++) {
      assertThat(ask(factory, "order " + i)).isEqualTo("ORDER " + i);
    }
  }

  @Test
  void aCachedConnectionWorksAgainAfterARestart() throws Exception {
    CachingConnectionFactory factory = new CachingConnectionFactory(qm.proxied(""));
    qm.<AutoCloseable>closing(factory::destroy);
    serveUpperCase(factory);
    assertThat(ask(factory, "before")).isEqualTo("BEFORE");
    qm.restart();
    assertThat(ask(factory, "after")).isEqualTo("AFTER");
  }
}
