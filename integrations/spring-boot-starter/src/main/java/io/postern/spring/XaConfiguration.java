package io.postern.spring;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternXAConnectionFactory;
import jakarta.jms.ConnectionFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;

/** Hands an XA factory to the transaction manager's wrapper, which enlists and pools. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(XAConnectionFactoryWrapper.class)
@ConditionalOnBean(XAConnectionFactoryWrapper.class)
class XaConfiguration {
  @Primary
  @Bean(name = {"jmsConnectionFactory", "xaJmsConnectionFactory"})
  ConnectionFactory jmsConnectionFactory(Endpoint endpoint, XAConnectionFactoryWrapper wrapper)
      throws Exception {
    return wrapper.wrapConnectionFactory(endpoint.configure(new PosternXAConnectionFactory()));
  }

  @Bean
  PosternConnectionFactory nonXaJmsConnectionFactory(Endpoint endpoint) {
    return endpoint.configure(new PosternConnectionFactory());
  }
}
