package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;

/** Sends through a queue manager of its own while the head office is down, and forwards later. */
public final class FatClient {
  private FatClient() {}

  public static void main(String[] args) throws IOException {
    int port = args.length > 0 ? Integer.parseInt(args[0]) : 1415;
    String tillDefinitions =
        """
    DEFINE QLOCAL(OFFICE) USAGE(XMITQ) REPLACE
    DEFINE CHANNEL(TILL.OFFICE) CHLTYPE(SDR) XMITQ(OFFICE) CONNAME('localhost(%s)') REPLACE
    """
            .formatted(port);
    String officeDefinitions =
        """
    DEFINE QLOCAL(SALES) REPLACE
    DEFINE CHANNEL(TILL.OFFICE) CHLTYPE(RCVR) REPLACE
    """;

    try (QueueManager till = QueueManager.builder("TILL").mqsc(tillDefinitions).start();
        JMSContext context = new PosternConnectionFactory(till.url()).createContext()) {
      context.createProducer().send(context.createQueue("queue://OFFICE/SALES"), "sale 1");
      System.out.println("Sent sale 1, with the office down");

      try (QueueManager office =
              QueueManager.builder("OFFICE").listen(port).mqsc(officeDefinitions).start();
          JMSContext there = new PosternConnectionFactory(office.url()).createContext()) {
        JMSConsumer sales = there.createConsumer(there.createQueue("SALES"));
        System.out.println("The office is up, and received " + sales.receiveBody(String.class));
      }
    }
  }
}
