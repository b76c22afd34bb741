package io.postern.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ApplicationContext;
import org.springframework.jms.core.JmsTemplate;

/** It runs once on each version of Boot. */
class RestartIT {
  @TempDir Path folder;

  @Test
  void cachedAndPooledApplicationsWorkThroughAKill() {
    try (ServerProcess server = new ServerProcess("QM1", folder).start();
        var cached = Shop.start("postern.url=" + server.url(), "shop.queue=CACHED");
        var pooled =
            Shop.start(
                "postern.url=" + server.url(), "shop.queue=POOLED", "postern.pool.enabled=true")) {
      assertRecovery(server, List.of(cached, pooled));
    }
  }

  /** The connections die, so Spring and the pool must hear of it and make new ones. */
  @Test
  @Tag("long")
  void theyAlsoWorkWithoutReconnection() {
    try (ServerProcess server = new ServerProcess("QM1", folder).start();
        var cached = Shop.start(unmended(server), "shop.queue=CACHED");
        var pooled =
            Shop.start(unmended(server), "shop.queue=POOLED", "postern.pool.enabled=true")) {
      assertRecovery(server, List.of(cached, pooled));
    }
  }

  private static String unmended(ServerProcess server) {
    return "postern.url=" + server.url() + "?reconnectMs=0";
  }

  private static void assertRecovery(ServerProcess server, List<ApplicationContext> shops) {
    for (ApplicationContext shop : shops) {
      Shop.assertWorks(shop, "before");
      shop.getBean(JmsTemplate.class).convertAndSend("WAITING", "kept");
    }
    server.kill();
    shops.forEach(shop -> assertThat(Shop.health(shop)).startsWith("DOWN"));
    server.start();
    for (ApplicationContext shop : shops) {
      assertThat(Shop.health(shop)).startsWith("UP");
      Shop.assertWorks(shop, "after");
      assertThat(shop.getBean(JmsTemplate.class).receiveAndConvert("WAITING")).isEqualTo("kept");
    }
  }
}
