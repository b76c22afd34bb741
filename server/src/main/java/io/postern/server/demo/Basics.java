package io.postern.server.demo;

import jakarta.jms.JMSException;
import java.io.IOException;

/** One queue manager: fire-and-forget, request and reply, and a restart. */
record Basics(Stage stage) {
  void play() throws IOException, JMSException {
    stage.scene("Fire and forget");
    Site site =
        stage.open(
            "QM1",
            """
            DEFINE QLOCAL(ORDERS) REPLACE
            DEFINE QLOCAL(PRICES) REPLACE
            DEFINE QLOCAL(REPLIES) REPLACE
            """);
    site.send("ORDERS", "order 1", null);
    site.receive("ORDERS", "order 1");

    stage.scene("Request and reply");
    String request = site.send("PRICES", "price of tea?", "REPLIES");
    site.reply(site.receive("PRICES", "price of tea?"), "3.20");
    site.receiveReply("3.20", request);

    stage.scene("A message survives a restart");
    String order = site.send("ORDERS", "order 2", null);
    site.stop();
    site.say("stops");
    site.start();
    Stage.check(site.receive("ORDERS", "order 2").getJMSMessageID(), order);
  }
}
