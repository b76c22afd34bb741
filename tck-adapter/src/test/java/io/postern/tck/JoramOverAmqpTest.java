package io.postern.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;
import static org.junit.platform.launcher.EngineFilter.includeEngines;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

@Tag("long")
class JoramOverAmqpTest {
  @Test
  void qpidJmsPassesTheWholeSuite() {
    ByteArrayOutputStream console = new ByteArrayOutputStream();
    ResultCounter results = new ResultCounter(new PrintStream(console, true, UTF_8));
    System.setProperty(Client.PROPERTY, "qpid");
    try {
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(selectPackage("org.objectweb.jtests.jms.conform"))
                  .filters(includeEngines("junit-vintage"))
                  .build(),
              results);
    } finally {
      System.clearProperty(Client.PROPERTY);
    }
    assertThat(results.allPassed()).as(console.toString(UTF_8)).isTrue();
    assertThat(console.toString(UTF_8)).contains("196 of 196 passed");
  }
}
