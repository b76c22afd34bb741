package io.postern.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsoleReplayTest {
  @TempDir Path folder;

  @Test
  void createsNeitherItsSourceNorALettersDestination() throws IOException {
    try (Served served = new Served("QM1", folder);
        JMSContext client = served.connect()) {
      client
          .createProducer()
          .setProperty("JMS_Postern_DeadDestination", "queue:///GONE")
          .send(client.createQueue("LETTERS"), "letter");
      String[] session = served.logIn("", served.token());

      assertThat(served.send("POST /api/replay", Map.of("queue", "TYPO"), session).statusCode())
          .isEqualTo(404);
      assertThat(served.send("POST /api/replay", Map.of("queue", "LETTERS"), session).body())
          .contains("Queue GONE is not defined", "2085");
      assertThat(served.manager.mqsc("DISPLAY QSTATUS(*)")).doesNotContain("TYPO", "GONE");
    }
  }
}
