package io.postern.jms;

import static io.postern.jms.Fixture.PATIENCE_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.QueueManager;
import io.postern.manager.security.PasswordHash;
import jakarta.jms.BytesMessage;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.StreamMessage;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text stays as it was written, whatever it holds and whatever the JVM's locale. */
class ExactTextTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private static final String CUT = "cut" + (char) 0xd83d;

  @Test
  void halfOfASurrogatePairArrivesInEveryPartOfAMessage() throws JMSException {
    JMSContext jms = qm.context(JMSContext.AUTO_ACKNOWLEDGE);
    StreamMessage stream = jms.createStreamMessage();
    stream.writeString(CUT);
    BytesMessage bytes = jms.createBytesMessage();
    bytes.writeUTF(CUT);
    jms.createProducer()
        .setJMSCorrelationID(CUT)
        .setJMSType(CUT)
        .setProperty("note", CUT)
        .send(qm.queue, CUT)
        .send(qm.queue, Map.of(CUT, CUT))
        .send(qm.queue, stream)
        .send(qm.queue, bytes);

    JMSConsumer consumer = jms.createConsumer(qm.queue);
    Message text = consumer.receive(PATIENCE_MS);
    assertThat(text.getBody(String.class)).isEqualTo(CUT);
    assertThat(text.getJMSCorrelationID()).isEqualTo(CUT);
    assertThat(text.getJMSType()).isEqualTo(CUT);
    assertThat(text.getStringProperty("note")).isEqualTo(CUT);
    assertThat((Object) consumer.receiveBody(Map.class, PATIENCE_MS)).isEqualTo(Map.of(CUT, CUT));
    assertThat(((StreamMessage) consumer.receive(PATIENCE_MS)).readString()).isEqualTo(CUT);
    assertThat(((BytesMessage) consumer.receive(PATIENCE_MS)).readUTF()).isEqualTo(CUT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"JMSCorrelationID", "note"})
  void aSelectorTellsItFromAQuestionMark(String field) {
    JMSContext jms = qm.context(JMSContext.AUTO_ACKNOWLEDGE);
    for (String text : new String[] {"cut?", CUT}) {
      jms.createProducer().setJMSCorrelationID(text).setProperty("note", text).send(qm.queue, text);
    }
    JMSConsumer consumer = jms.createConsumer(qm.queue, field + " = '" + CUT + "'");
    assertThat(consumer.receiveBody(String.class, PATIENCE_MS)).isEqualTo(CUT);
  }

  @Test
  void namesKeepItThroughARestart() throws JMSException {
    Topic topic = new PosternTopic(CUT);
    try (JMSContext jms = qm.factory("").createContext()) {
      jms.setClientID(CUT);
      jms.createDurableConsumer(topic, CUT);
      jms.createProducer().send(jms.createQueue(CUT), "queued");
    }
    qm.restart();
    qm.put(new PosternTopic("cut?"), "other");
    qm.put(topic, "own");
    assertThat(qm.drain(new PosternQueue("cut?"))).isEmpty();
    assertThat(qm.drain(new PosternQueue(CUT))).containsExactly("queued");
    JMSContext jms = qm.context(JMSContext.AUTO_ACKNOWLEDGE);
    jms.setClientID(CUT);
    assertThatThrownBy(() -> jms.unsubscribe("cut?"))
        .isInstanceOf(InvalidDestinationRuntimeException.class);
    assertThat(jms.createDurableConsumer(topic, CUT).receiveBody(String.class, PATIENCE_MS))
        .isEqualTo("own");
  }

  @Test
  void aPasswordTellsItFromAQuestionMark() throws IOException {
    String script = user("app", CUT);
    try (var manager = QueueManager.builder().data(qm.newFolder()).mqsc(script).listen(0).start()) {
      PosternConnectionFactory factory = new PosternConnectionFactory(manager.url());
      factory.createContext("app", CUT).close();
      assertThatThrownBy(() -> factory.createContext("app", "cut?"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ar-EG", "tr-TR"})
  void whatWasStoredInOneLocaleWorksInAnother(String tag) throws IOException {
    Path data = qm.newFolder();
    Locale usual = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag(tag));
    String script = "define qlocal(invoices) maxdepth(1234)\n" + user("id", "pin");
    try (var manager = QueueManager.builder().data(data).mqsc(script).listen(0).start()) {
      new PosternConnectionFactory(manager.url()).createContext("id", "pin").close();
      assertThat(manager.url()).isEqualTo("tcp://127.0.0.1:" + manager.port());
      assertThat(manager.mqsc("dis qlocal(invoices) all")).contains("INVOICES", "MAXDEPTH(1234)");
      assertThat(manager.mqsc("alter qlocal(invoices) descr('i')")).isASCII();
    } finally {
      Locale.setDefault(usual);
    }
    try (var manager = QueueManager.builder().data(data).listen(0).start()) {
      new PosternConnectionFactory(manager.url()).createContext("id", "pin").close();
      assertThat(manager.mqsc("DISPLAY QLOCAL(INVOICES) ALL")).contains("MAXDEPTH(1234)");
    }
  }

  private static String user(String name, String password) {
    return "DEFINE USER('%s') PWHASH('%s')".formatted(name, PasswordHash.of(password, 1));
  }
}
