package io.postern.spring;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A pooled-jms factory, for an application that asks for one. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(JmsPoolConnectionFactory.class)
@ConditionalOnMissingBean(ConnectionFactory.class)
@ConditionalOnProperty(name = "postern.pool.enabled", havingValue = "true")
class PoolConfiguration {
  @Bean(destroyMethod = "stop")
  JmsPoolConnectionFactory jmsConnectionFactory(Endpoint endpoint, PosternProperties properties) {
    PosternProperties.Pool settings = properties.pool();
    JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
    pool.setConnectionFactory(endpoint.configure(new PosternConnectionFactory()));
    pool.setMaxConnections(settings.maxConnections());
    pool.setMaxSessionsPerConnection(settings.maxSessionsPerConnection());
    pool.setBlockIfSessionPoolIsFull(settings.blockIfFull());
    pool.setBlockIfSessionPoolIsFullTimeout(settings.blockIfFullTimeout().toMillis());
    pool.setConnectionIdleTimeout(Math.toIntExact(settings.idleTimeout().toMillis()));
    pool.setConnectionCheckInterval(settings.timeBetweenExpirationCheck().toMillis());
    pool.setUseAnonymousProducers(settings.useAnonymousProducers());
    return pool;
  }
}
