package io.postern.jms.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryTopic;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemporaryTopicTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void isDeletedOnlyOnceItsConsumerHasClosed(boolean shared, @TempDir Path data) throws Exception {
    try (QueueManager manager = QueueManager.builder().data(data).listen(0).start();
        JMSContext context = new PosternConnectionFactory(manager.url()).createContext()) {
      TemporaryTopic topic = context.createTemporaryTopic();
      JMSConsumer consumer =
          shared ? context.createSharedConsumer(topic, "replies") : context.createConsumer(topic);

      assertThatThrownBy(topic::delete)
          .isInstanceOf(JMSException.class)
          .hasMessageContaining("has a consumer");
      context.createProducer().send(topic, "still there");
      assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("still there");

      consumer.close();
      topic.delete();
      assertThatThrownBy(() -> context.createProducer().send(topic, "too late"))
          .isInstanceOf(InvalidDestinationRuntimeException.class);
    }
  }
}
