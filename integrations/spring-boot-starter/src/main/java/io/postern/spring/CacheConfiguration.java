package io.postern.spring;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.jms.connection.CachingConnectionFactory;

/** The factory when there is neither XA nor a pool. It follows {@code spring.jms.cache}. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnMissingBean(ConnectionFactory.class)
class CacheConfiguration {
  CacheConfiguration(PosternProperties properties) {
    if (properties.pool().enabled()) {
      throw new IllegalStateException(
          "postern.pool.enabled is true, but the pool is missing. Add org.messaginghub:pooled-jms");
    }
  }

  @Bean("jmsConnectionFactory")
  @ConditionalOnProperty(
      name = "spring.jms.cache.enabled",
      havingValue = "true",
      matchIfMissing = true)
  CachingConnectionFactory cachingFactory(Endpoint endpoint, Environment environment) {
    Cache settings = Binder.get(environment).bindOrCreate("spring.jms.cache", Cache.class);
    CachingConnectionFactory cache =
        new CachingConnectionFactory(endpoint.configure(new PosternConnectionFactory()));
    cache.setCacheConsumers(settings.consumers());
    cache.setCacheProducers(settings.producers());
    cache.setSessionCacheSize(settings.sessionCacheSize());
    return cache;
  }

  @Bean("jmsConnectionFactory")
  @ConditionalOnProperty(name = "spring.jms.cache.enabled", havingValue = "false")
  PosternConnectionFactory plainFactory(Endpoint endpoint) {
    return endpoint.configure(new PosternConnectionFactory());
  }

  /** Boot's own class for these properties is in a different package in each version. */
  record Cache(
      @DefaultValue("false") boolean consumers,
      @DefaultValue("true") boolean producers,
      @DefaultValue("1") int sessionCacheSize) {}
}
