package io.postern.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class NetworkBrowserTest extends ConsoleInBrowser {
  /** Starts a queue manager that sends some messages to the console's, and takes its channel. */
  private QueueManager partner(String name, int messages) throws IOException {
    QueueManager partner = QueueManager.builder(name).data(folder.resolve(name)).listen(0).start();
    partner.mqsc(
        """
        DEFINE QLOCAL(QM1) USAGE(XMITQ)
        DEFINE CHANNEL(INBOUND) CHLTYPE(SDR) XMITQ(QM1) CONNAME('127.0.0.1(%s)')
        DEFINE CHANNEL(OUTBOUND) CHLTYPE(RCVR)
        """
            .formatted(served.manager.port()));
    try (JMSContext jms = new PosternConnectionFactory(partner.url()).createContext()) {
      for (int n = 0; n < messages; n++) {
        jms.createProducer().send(jms.createQueue("queue://QM1/IN"), "m");
      }
    }
    return partner;
  }

  @Test
  void everyPartnerIsShownWithWhatItMovedAndStaysWhenItGoesDown() throws IOException {
    mqsc("DEFINE QLOCAL(IN)\nDEFINE CHANNEL(INBOUND) CHLTYPE(RCVR)");
    try (QueueManager rome = partner("ROME", 2)) {
      try (QueueManager oslo = partner("OSLO", 3)) {
        mqsc(
            """
            DEFINE QLOCAL(OSLO) USAGE(XMITQ)
            DEFINE CHANNEL(OUTBOUND) CHLTYPE(SDR) XMITQ(OSLO) CONNAME('127.0.0.1(%s)')
            RESET CHANNEL(OUTBOUND) SEQNUM(5000)
            """
                .formatted(oslo.port()));
        send("queue://OSLO/SYSTEM.DEAD.LETTER.QUEUE", List.of("m"));
        visit("network", "Channels");
        expectColumn("State", "Running", "Running", "Running");
        expectColumn("Moved", "3", "2", "1");
      }
      expectColumn("State", "Inactive", "Running", "Retrying");
      assertThat(column("Partner"))
          .map(partner -> partner.split(" ")[0])
          .containsExactly("OSLO", rome.name(), "OSLO");
      assertThat(column("Moved")).containsExactly("3", "2", "1");
      assertThat(browser.run("return document.querySelector('.map').textContent"))
          .contains("OSLO", "ROME")
          .doesNotContain("Unknown partner");
    }
  }
}
