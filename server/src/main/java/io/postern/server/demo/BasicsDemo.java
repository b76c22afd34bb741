package io.postern.server.demo;

import jakarta.jms.JMSException;
import java.io.IOException;

/** One queue manager: fire-and-forget, request and reply, and a restart. */
record BasicsDemo(DemoRun demo) {
  void run() throws IOException, JMSException {
    demo.heading("Fire and forget");
    DemoNode node =
        demo.open(
            "QM1",
            """
            DEFINE QLOCAL(ORDERS) REPLACE
            DEFINE QLOCAL(PRICES) REPLACE
            DEFINE QLOCAL(REPLIES) REPLACE
            """);
    node.send("ORDERS", "order 1", null);
    node.receive("ORDERS", "order 1");

    demo.heading("Request and reply");
    String request = node.send("PRICES", "price of tea?", "REPLIES");
    node.reply(node.receive("PRICES", "price of tea?"), "3.20");
    node.receiveReply("3.20", request);

    demo.heading("A message survives a restart");
    String order = node.send("ORDERS", "order 2", null);
    node.stop();
    node.say("stops");
    node.start();
    DemoRun.check(node.receive("ORDERS", "order 2").getJMSMessageID(), order);
  }
}
