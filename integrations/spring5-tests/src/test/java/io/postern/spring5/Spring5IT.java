package io.postern.spring5;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.junit.WithQueueManager;
import io.postern.server.testing.ServerProcess;
import java.nio.file.Path;
import javax.jms.ConnectionFactory;
import javax.jms.JMSException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.SpringVersion;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/** Spring 5.3 on javax.jms, with no Jakarta class in sight. */
class Spring5IT {
  @TempDir Path folder;

  @Configuration
  @EnableJms
  static class Desk {
    @Bean
    DefaultJmsListenerContainerFactory jmsListenerContainerFactory(ConnectionFactory connections) {
      var containers = new DefaultJmsListenerContainerFactory();
      containers.setConnectionFactory(connections);
      containers.setSessionTransacted(true);
      containers.setReceiveTimeout(100L);
      return containers;
    }

    @JmsListener(destination = "QUESTIONS")
    String answer(String question) {
      return "re: " + question;
    }
  }

  @Test
  void requestAndReplyWorkThroughAKill() throws JMSException {
    assertThat(SpringVersion.getVersion()).startsWith("5.3.");
    assertThatThrownBy(() -> Class.forName("jakarta.jms.Message"))
        .isInstanceOf(ClassNotFoundException.class);
    try (ServerProcess server = new ServerProcess("QM1", folder).start();
        var spring = new AnnotationConfigApplicationContext()) {
      var connections = new CachingConnectionFactory(new PosternConnectionFactory(server.url()));
      spring.registerBean(CachingConnectionFactory.class, () -> connections);
      spring.register(Desk.class);
      spring.refresh();
      JmsTemplate template = new JmsTemplate(connections);
      template.setReceiveTimeout(60_000);

      assertThat(ask(template, "before")).isEqualTo("re: before");
      template.convertAndSend("WAITING", "kept");
      server.restart();
      assertThat(ask(template, "after")).isEqualTo("re: after");
      assertThat(template.receiveAndConvert("WAITING")).isEqualTo("kept");
    }
  }

  @Test
  @WithQueueManager
  void theJUnitExtensionServesJavaxToo(ConnectionFactory factory) {
    JmsTemplate template = new JmsTemplate(factory);
    template.convertAndSend("Q", "old");
    assertThat(template.receiveAndConvert("Q")).isEqualTo("old");
  }

  private static String ask(JmsTemplate template, String question) throws JMSException {
    return template
        .sendAndReceive("QUESTIONS", session -> session.createTextMessage(question))
        .getBody(String.class);
  }
}
