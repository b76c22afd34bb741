package io.postern.spring;

import static org.awaitility.Awaitility.await;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.util.ReflectionUtils;

/** An application that knows nothing of Postern. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
class Shop {
  final BlockingQueue<String> orders = new LinkedBlockingQueue<>();

  @JmsListener(destination = "${shop.queue:ORDERS}")
  void take(String order) {
    orders.add(order);
  }

  static ConfigurableApplicationContext start(String... properties) {
    return new SpringApplicationBuilder(Shop.class)
        .properties("spring.main.banner-mode=off", "logging.level.root=off")
        .properties("spring.jms.listener.receive-timeout=100ms")
        .properties(properties)
        .registerShutdownHook(false)
        .run();
  }

  /** Sends an order, and waits for the listener to have it. */
  static void assertWorks(ApplicationContext shop, String order) {
    String queue = shop.getEnvironment().getProperty("shop.queue", "ORDERS");
    shop.getBean(JmsTemplate.class).convertAndSend(queue, order);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> shop.getBean(Shop.class).orders.contains(order));
  }

  /** By reflection, because the interface is in a different package in each version of Boot. */
  static String health(ApplicationContext shop) {
    Object indicator = shop.getBean("jmsHealthIndicator");
    Method health = ReflectionUtils.findMethod(indicator.getClass(), "health");
    ReflectionUtils.makeAccessible(health);
    return ReflectionUtils.invokeMethod(health, indicator).toString();
  }
}
