package io.postern.server.http;

import org.junit.jupiter.api.Test;

class ConnectionsBrowserTest extends ConsoleInBrowser {
  @Test
  void aSubWhoseQueueRefusesItsCopiesSaysWhy() {
    mqsc(
        """
        DEFINE QLOCAL(PRICES.IN)
        DEFINE SUB(FEED) TOPICSTR('prices/eu') DEST(PRICES.IN)
        ALTER QLOCAL(PRICES.IN) PUT(DISABLED)
        """);
    visit("connections", "Subscriptions that feed a queue");
    expectRow("FEED", "prices/eu", "PRICES.IN", "refused", "2051");
  }
}
