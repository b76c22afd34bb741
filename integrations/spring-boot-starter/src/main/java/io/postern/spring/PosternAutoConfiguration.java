package io.postern.spring;

import io.postern.manager.QueueManager;
import jakarta.jms.ConnectionFactory;
import java.io.IOException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** Gives an application a connection factory for Postern, unless it has one of its own. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.jms.JmsAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.JmsAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.jms.JmsHealthContributorAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.health.JmsHealthContributorAutoConfiguration"
    },
    afterName = {
      "org.springframework.boot.autoconfigure.jms.JndiConnectionFactoryAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.JndiConnectionFactoryAutoConfiguration",
      "org.springframework.boot.autoconfigure.transaction.jta.JtaAutoConfiguration",
      "org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration"
    })
@ConditionalOnMissingBean(ConnectionFactory.class)
@EnableConfigurationProperties(PosternProperties.class)
@Import({
  XaConfiguration.class,
  PoolConfiguration.class,
  CacheConfiguration.class,
  HealthConfiguration.class
})
public final class PosternAutoConfiguration {
  /** It is in Boot 3.5's core, and in Boot 4's module for JMS. */
  private static final String BOOT_JMS = "org.springframework.boot.jms.XAConnectionFactoryWrapper";

  PosternAutoConfiguration() {}

  @Bean
  Endpoint posternEndpoint(
      PosternProperties properties,
      ObjectProvider<EmbeddedManager> embedded,
      ApplicationContext context) {
    if (!ClassUtils.isPresent(BOOT_JMS, context.getClassLoader())) {
      throw new IllegalStateException(
          "Spring Boot's JMS support is missing, so no @JmsListener would run. Add org.springframework.boot:spring-boot-starter-jms");
    }
    if (properties.url() != null) {
      return new Endpoint(properties.url(), properties);
    }
    EmbeddedManager manager = embedded.getIfAvailable();
    if (manager == null) {
      throw new IllegalStateException(
          asksToEmbed(context.getEnvironment())
              ? "postern.url is not set, and the embedded queue manager is missing. Set the URL, or add io.postern:postern-manager"
              : "postern.url is not set. Set it to the queue manager's address, such as tcp://host:1414. To run a queue manager inside the application instead, set postern.embedded.enabled=true");
    }
    return new Endpoint(manager.url(), properties);
  }

  /** Any {@code postern.embedded} property turns embedding on, unless {@code enabled} is false. */
  private static boolean asksToEmbed(Environment environment) {
    Binder binder = Binder.get(environment);
    return binder
        .bind("postern.embedded.enabled", Boolean.class)
        .orElseGet(
            () ->
                binder
                    .bind("postern.embedded", Bindable.mapOf(String.class, String.class))
                    .isBound());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(QueueManager.class)
  @Conditional(EmbeddingAsked.class)
  static class Embedding {
    @Bean
    EmbeddedManager posternEmbeddedManager(PosternProperties properties) throws IOException {
      return new EmbeddedManager(properties.embedded());
    }

    @Bean(destroyMethod = "")
    QueueManager posternQueueManager(EmbeddedManager embedded) {
      return embedded.manager();
    }
  }

  /** An empty URL, as from an unset variable, counts as given, and is then refused. */
  static final class EmbeddingAsked implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return !context.getEnvironment().containsProperty("postern.url")
          && asksToEmbed(context.getEnvironment());
    }
  }
}
