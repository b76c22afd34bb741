package io.postern.spring;

import jakarta.jms.JMSException;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Takes the place of Boot's {@code jms} health indicator, which would ask a cached connection. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression(
    "${management.health.jms.enabled:${management.health.defaults.enabled:true}}")
@ConditionalOnMissingBean(name = {"jmsHealthIndicator", "jmsHealthContributor"})
class HealthConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class Boot4 {
    @Bean
    HealthIndicator jmsHealthIndicator(Endpoint endpoint) {
      return () -> {
        try {
          return Health.up().withDetails(endpoint.probe()).build();
        } catch (JMSException e) {
          return Health.down(e).build();
        }
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
  static class Boot3 {
    @Bean
    org.springframework.boot.actuate.health.HealthIndicator jmsHealthIndicator(Endpoint endpoint) {
      return () -> {
        try {
          return org.springframework.boot.actuate.health.Health.up()
              .withDetails(endpoint.probe())
              .build();
        } catch (JMSException e) {
          return org.springframework.boot.actuate.health.Health.down(e).build();
        }
      };
    }
  }
}
