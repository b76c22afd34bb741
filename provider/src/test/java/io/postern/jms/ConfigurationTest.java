package io.postern.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.XAConnectionFactory;
import java.io.Serializable;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.Referenceable;
import javax.naming.spi.NamingManager;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.SerializationUtils;

class ConfigurationTest {
  @ParameterizedTest
  @CsvSource({
    "tcp://localhost?prefech=1, 'prefech'",
    "tcp://localhost?data=x, 'data'",
    "tcp://localhost?heartbeatMs=soon, heartbeatMs",
    "tcp://localhost?allowedClasses=maxdepth=x, allowedClasses",
    "http://localhost?, http"
  })
  void aBadUrlIsRefusedWithItsCauseAndWithoutItsPassword(String url, String cause) {
    assertThatThrownBy(() -> new PosternConnectionFactory(url + "&password=hunter2"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "queue://QM2", "topic://a", "A?priority=10", "A?colour=red", "A?x"})
  void aBadQueueNameIsRefused(String name) {
    assertThatThrownBy(() -> new PosternQueue(name))
        .isInstanceOf(InvalidDestinationRuntimeException.class)
        .hasMessageContaining(name);
  }

  @Test
  void destinationsAreEqualWhenTheyNameOnePlace() {
    assertThat(new PosternQueue("A"))
        .isEqualTo(new PosternQueue("queue:///A?priority=1"))
        .hasSameHashCodeAs(new PosternQueue("queue:///A"))
        .isNotEqualTo(new PosternQueue("queue://QM2/A"))
        .isNotEqualTo(new PosternTopic("A"));
    assertThat(new PosternQueue("queue://QM2/A").getQueueName()).isEqualTo("queue://QM2/A");
    assertThat(new PosternTopic("topic://prices/eu").getTopicName()).isEqualTo("prices/eu");
  }

  @Provide
  Arbitrary<String> uris() {
    return Arbitraries.of(
            "queue://",
            "topic://",
            "/",
            "?",
            "&",
            "=",
            "%",
            "A",
            "é",
            " ",
            "-1",
            "7",
            "priority=",
            "expiry=",
            "99999999999999999999")
        .list()
        .ofMaxSize(8)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "1", tries = 2000)
  void anyTextIsRefusedOrIsAQueueThatItsOwnUriNames(@ForAll("uris") String text) {
    PosternQueue queue;
    try {
      queue = new PosternQueue(text);
    } catch (InvalidDestinationRuntimeException refused) {
      assertThat(refused.getErrorCode()).isEqualTo("2152");
      return;
    }
    assertThat(new PosternQueue(queue.toString())).isEqualTo(queue);
  }

  @Test
  void factoriesAndDestinationsSurviveSerialisationAndReferences() throws Exception {
    PosternXAConnectionFactory factory = new PosternXAConnectionFactory();
    factory.setUrl("tcp://localhost:1415?password=hunter2");
    factory.setUser("ann");
    factory.setClientId("shop");
    assertThat(factory.toString()).contains("localhost:1415").doesNotContain("hunter2");
    for (Referenceable original :
        List.of(factory, new PosternQueue("queue://QM2/A?priority=1"), new PosternTopic("a/b"))) {
      Object serialised = SerializationUtils.clone((Serializable) original);
      Object referenced =
          NamingManager.getObjectInstance(original.getReference(), null, null, null);
      for (Object copy : List.of(serialised, referenced)) {
        assertThat(copy).hasSameClassAs(original).hasToString(original.toString());
        assertThat(((Referenceable) copy).getReference()).isEqualTo(original.getReference());
      }
    }
  }

  @Test
  void aReferenceHoldsAPasswordUnlessThatIsInAFile(@TempDir Path folder) throws Exception {
    PosternConnectionFactory inline = new PosternConnectionFactory();
    inline.setPassword("hunter2");
    Path file = Files.writeString(folder.resolve("secret"), "hunter2");
    Referenceable filed = new PosternConnectionFactory("tcp://localhost?passwordFile=" + file);

    assertThat(NamingManager.getObjectInstance(inline.getReference(), null, null, null))
        .hasFieldOrPropertyWithValue("password", "hunter2");
    assertThat(filed.getReference().toString()).contains("passwordFile").doesNotContain("hunter2");
  }

  @Test
  void jndiReadsTheUsualProperties() throws Exception {
    Properties properties = new Properties();
    properties.load(
        new StringReader(
            """
            java.naming.factory.initial=io.postern.jndi.PosternInitialContextFactory
            java.naming.provider.url=tcp://localhost:1414
            java.naming.security.principal=ann
            connectionFactory.jms/Billing=tcp://localhost:1415?user=bob
            queue.jms/Orders=ORDERS\s
            topic.Prices=prices/eu
            """));
    Context context = new InitialContext(properties);
    assertThat(context.lookup("ConnectionFactory")).hasFieldOrPropertyWithValue("user", "ann");
    assertThat(context.lookup("XAConnectionFactory")).isInstanceOf(XAConnectionFactory.class);
    assertThat(context.lookup("jms/Billing")).hasFieldOrPropertyWithValue("user", null);
    assertThat(((Context) context.lookup("jms")).lookup("Orders"))
        .isEqualTo(new PosternQueue("ORDERS"));
    assertThat(context.lookup("dynamicQueues/A.B")).isEqualTo(new PosternQueue("A.B"));
    assertThat(context.lookup("dynamicTopics/prices/eu")).isEqualTo(context.lookup("Prices"));
    assertThat(Collections.list(context.list("jms")))
        .extracting(NameClassPair::getName)
        .containsExactly("Billing", "Orders");
    assertThatThrownBy(() -> context.lookup("Nothing"))
        .isInstanceOf(NameNotFoundException.class)
        .hasMessageContaining("queue.Nothing");

    properties.setProperty("queue.Bad", "queue://QM2");
    assertThatThrownBy(() -> new InitialContext(properties)).hasMessageContaining("queue.Bad");
  }
}
