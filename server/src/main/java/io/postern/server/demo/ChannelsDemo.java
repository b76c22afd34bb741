package io.postern.server.demo;

import jakarta.jms.JMSException;
import java.io.IOException;

/** Two queue managers and a channel each way, with one of them down for a while. */
record ChannelsDemo(DemoRun demo) {
  void run() throws IOException, JMSException, InterruptedException {
    demo.heading("Request and reply between two queue managers");
    DemoNode shop =
        demo.open(
            "SHOP",
            """
            DEFINE QREMOTE(PAYMENTS) RNAME(PAYMENTS) RQMNAME(BANK)
            DEFINE QLOCAL(REPLIES)
            """);
    DemoNode bank = demo.open("BANK", "DEFINE QLOCAL(PAYMENTS) REPLACE");
    shop.defineChannels(bank);
    answer(shop, bank, 1, shop.send("PAYMENTS", "pay order 1", "REPLIES"));

    demo.heading("The same, while the far end is down");
    bank.stop();
    bank.say("stops");
    String request = shop.send("PAYMENTS", "pay order 2", "REPLIES");
    shop.awaitDisplay("CHSTATUS(SHOP.BANK)", "STATUS(RETRYING)");
    shop.awaitDisplay("QSTATUS(BANK)", "CURDEPTH(1)");
    shop.say("keeps it on a transmission queue, while channel SHOP.BANK retries");
    bank.start();
    answer(shop, bank, 2, request);
  }

  private static void answer(DemoNode shop, DemoNode bank, int order, String request)
      throws JMSException, InterruptedException {
    shop.awaitHop(bank, order, "the request");
    bank.reply(bank.receive("PAYMENTS", "pay order " + order), "paid order " + order);
    bank.awaitHop(shop, order, "the reply");
    shop.receiveReply("paid order " + order, request);
  }
}
