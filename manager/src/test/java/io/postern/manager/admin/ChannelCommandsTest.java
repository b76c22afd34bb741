package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.manager.QueueManager;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChannelCommandsTest extends Managed {
  private QueueManager partner;
  private String link;

  @BeforeEach
  void link() throws IOException {
    partner = QueueManager.builder("FAR").data(folder.resolve("far")).listen(0).start();
    partner.mqsc("DEFINE CHANNEL(C) CHLTYPE(RCVR)");
    link =
        """
        DEFINE QLOCAL(FAR) USAGE(XMITQ)
        DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(FAR) CONNAME('127.0.0.1(%d)')
        """
            .formatted(partner.port());
    mqsc(link);
  }

  @AfterEach
  void stopPartner() {
    partner.close();
  }

  @Test
  void aPingHoldsBackTheCommandsAfterIt() {
    assertThat(mqsc("PING CHANNEL(C)\nPING QMGR")).containsSubsequence("reached FAR", "running");

    partner.mqsc("DELETE CHANNEL(C)");
    assertFails("PING CHANNEL(C)\nPING QMGR")
        .withMessageContainingAll("line 1: error", "FAR has no channel C", "is running");
  }

  @Test
  void aRunningChannelMustBeStoppedBeforeItGoes() {
    mqsc("START CHANNEL(C)");
    await().until(() -> mqsc("DIS CHS(C)").contains("STATUS(RUNNING)"));

    assertThat(mqsc("START CHANNEL(C)")).contains("started already");
    assertFails("DELETE CHANNEL(C)").withMessageContaining("Stop it first");
    assertFails("DEF CHL(C) CHLTYPE(RCVR) REPLACE").withMessageContaining("Stop it first");
    assertFails("RESOLVE CHANNEL(C)").withMessageContaining("ACTION is missing");
    assertThat(mqsc("STOP CHL(C)\nRESET CHL(C) SEQNUM(8)\nDIS CHS(C)"))
        .contains("STATUS(STOPPED)", "LSTSEQNO(7)");
    assertThat(mqsc("DELETE CHANNEL(C)")).contains("deleted");
  }

  @Test
  void aPartnerThatIsDownDoesNotPreventAStart() throws IOException {
    partner.mqsc("STOP CHANNEL(C)");

    restartWith(
        link + "START CHANNEL(C)\nSTART CHANNEL(C)\nPING CHANNEL(C)\nRESET CHL(C) SEQNUM(9)");

    assertThat(mqsc("DIS CHS(C)")).contains("LSTSEQNO(0)");
  }
}
