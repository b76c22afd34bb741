package io.postern.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Ports;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/** It runs once on each version of Boot. */
class StarterTest {
  private final ApplicationContextRunner bare =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(PosternAutoConfiguration.class));

  /** Nothing connects until it is used. */
  private final ApplicationContextRunner remote =
      bare.withPropertyValues("postern.url=tcp://127.0.0.1:" + Ports.reserve());

  @TempDir Path folder;

  @Test
  void embedsOnlyWhenAskedAndThereIsNoUrl() {
    String data = "postern.embedded.data=" + folder;
    assertFails(bare, "postern.url is not set");
    assertFails(bare.withPropertyValues("postern.user=app"), "postern.embedded.enabled=true");
    assertFails(
        bare.withPropertyValues(data, "postern.embedded.enabled=false"), "postern.url is not set");
    remote
        .withPropertyValues(data, "postern.embedded.enabled=true")
        .run(context -> assertThat(context).doesNotHaveBean(QueueManager.class));
    assertThat(folder).isEmptyDirectory();

    bare.withPropertyValues(data, "postern.embedded.enabled=true")
        .run(context -> assertThat(context).hasSingleBean(QueueManager.class));
    bare.withInitializer(
            context ->
                context
                    .getEnvironment()
                    .getPropertySources()
                    .addFirst(
                        new SystemEnvironmentPropertySource(
                            "test-systemEnvironment",
                            Map.of("POSTERN_EMBEDDED_TEMPORARY", "true"))))
        .run(context -> assertThat(context).hasSingleBean(QueueManager.class));
  }

  @Test
  void theEmbeddedQueueManagerKeepsItsMessagesThroughARestart() throws IOException {
    Path script = folder.resolve("shop.mqsc");
    Files.writeString(
        script, "\uFEFFDEFINE QLOCAL(ORDERS) REPLACE\r\nDEFINE QLOCAL(LATER) REPLACE");
    String data = "postern.embedded.data=" + folder.resolve("a b&c+d%");
    try (var shop = Shop.start(data, "postern.embedded.mqsc=" + script.toUri())) {
      Shop.assertWorks(shop, "now");
      shop.getBean(JmsTemplate.class).convertAndSend("LATER", "kept");
      assertThatThrownBy(() -> shop.getBean(JmsTemplate.class).convertAndSend("ODRERS", "typo"))
          .hasMessageContaining("ODRERS");
      assertThat(Shop.health(shop)).startsWith("UP").contains("vm://QM1");
      assertThat(shop.containsBean("jmsHealthContributor")).isFalse();
    }
    assertThat(QueueManager.find("QM1")).isEmpty();
    try (var shop = Shop.start(data, "shop.queue=LATER")) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> shop.getBean(Shop.class).orders.contains("kept"));
    }
  }

  @Test
  void temporaryQueueManagersAreApartAndLeaveNothing() {
    List<Path> folders = new ArrayList<>();
    ApplicationContextRunner temporary = bare.withPropertyValues("postern.embedded.temporary=true");
    temporary.run(
        one ->
            temporary.run(
                other -> {
                  folders.add(one.getBean(QueueManager.class).dataFolder().path());
                  folders.add(other.getBean(QueueManager.class).dataFolder().path());
                  template(one).convertAndSend("Q", "one");
                  template(other).convertAndSend("Q", "other");
                  assertThat(template(other).receiveAndConvert("Q")).isEqualTo("other");
                }));
    assertThat(folders).hasSize(2).allSatisfy(data -> assertThat(data).doesNotExist());
  }

  @Test
  @Tag("long")
  void logsInAsTheUserAndHidesThePassword() throws IOException {
    String script = "DEFINE USER('app') PASSWORD('s3cret')";
    try (var manager = QueueManager.builder().data(folder).mqsc(script).listen(0).start()) {
      var app = bare.withPropertyValues("postern.url=" + manager.url(), "postern.user=app");
      app.withPropertyValues("postern.password=s3cret")
          .run(
              context -> {
                assertThat(context).doesNotHaveBean(QueueManager.class);
                assertThat(Shop.health(context)).startsWith("UP").doesNotContain("s3cret");
                assertThat(context.getBean(PosternProperties.class).toString())
                    .doesNotContain("s3cret");
              });
      app.withPropertyValues("postern.password=wrong")
          .run(context -> assertThat(Shop.health(context)).startsWith("DOWN"));
    }
  }

  @Test
  void cachesAsBootDoes() {
    remote
        .withPropertyValues(
            "spring.jms.cache.session-cache-size=7", "postern.allowed-classes=a.**,b.C")
        .run(
            context -> {
              var cache = context.getBean(CachingConnectionFactory.class);
              assertThat(cache.getSessionCacheSize()).isEqualTo(7);
              assertThat(cache.isCacheProducers()).isTrue();
              assertThat(cache.isCacheConsumers()).isFalse();
              assertThat(cache.getTargetConnectionFactory())
                  .hasFieldOrPropertyWithValue("allowedClasses", "a.**,b.C");
            });
    remote
        .withPropertyValues("spring.jms.cache.enabled=false", "management.health.jms.enabled=false")
        .run(
            context -> {
              assertThat(context).doesNotHaveBean("jmsHealthIndicator");
              assertThat(context)
                  .getBean(ConnectionFactory.class)
                  .isInstanceOf(PosternConnectionFactory.class);
            });
  }

  @Test
  void poolsWhenAsked() {
    var pooled =
        remote.withPropertyValues("postern.pool.enabled=true", "postern.pool.max-connections=5");
    pooled.run(
        context ->
            assertThat(context)
                .getBean(ConnectionFactory.class)
                .hasFieldOrPropertyWithValue("maxConnections", 5));
    assertFails(
        pooled.withClassLoader(without(JmsPoolConnectionFactory.class)), "Add org.messaginghub");
  }

  @Test
  void givesATransactionManagersWrapperAnXaFactory() {
    remote
        .withBean(XAConnectionFactoryWrapper.class, () -> xa -> (ConnectionFactory) xa)
        .run(
            context -> {
              assertThat(context.getBean(ConnectionFactory.class))
                  .isInstanceOf(PosternXAConnectionFactory.class);
              assertThat(context.getBean("nonXaJmsConnectionFactory"))
                  .isNotInstanceOf(XAConnectionFactory.class);
            });
  }

  @Test
  void yieldsToTheApplicationsOwnFactory() {
    bare.withBean(ConnectionFactory.class, PosternConnectionFactory::new)
        .run(
            context ->
                assertThat(context)
                    .hasSingleBean(ConnectionFactory.class)
                    .doesNotHaveBean(QueueManager.class));
  }

  @Test
  void aMistakeStopsTheStartInsteadOfEmbedding() {
    assertFails(bare.withPropertyValues("postern.url="), "Bad URL");
    assertFails(bare.withPropertyValues("postern.uri=tcp://127.0.0.1"), "postern.uri");
    assertFails(
        bare.withPropertyValues("postern.embedded.enabled=true")
            .withClassLoader(without(QueueManager.class)),
        "add io.postern:postern-manager");
    assertFails(
        remote.withClassLoader(without(XAConnectionFactoryWrapper.class)),
        "spring-boot-starter-jms");
    assertThat(Path.of("postern-data")).doesNotExist();
  }

  @Test
  void describesItsPropertiesToEditors() throws IOException {
    StringBuilder metadata = new StringBuilder();
    for (Resource file :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
      metadata.append(file.getContentAsString(UTF_8));
    }
    assertThat(metadata)
        .contains("postern.url", "postern.embedded.mqsc", "postern.pool.max-connections")
        .contains("Address of the queue manager");
  }

  private static ClassLoader without(Class<?> type) {
    return new FilteredClassLoader(type);
  }

  private static void assertFails(ApplicationContextRunner runner, String text) {
    runner.run(context -> assertThat(context).getFailure().hasStackTraceContaining(text));
  }

  private static JmsTemplate template(ApplicationContext context) {
    return new JmsTemplate(context.getBean(ConnectionFactory.class));
  }
}
