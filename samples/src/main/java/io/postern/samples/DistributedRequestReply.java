package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;

/** Sends a request to another queue manager. The reply finds its own way home. */
public final class DistributedRequestReply {
  private DistributedRequestReply() {}

  public static void main(String[] args) throws IOException, JMSException {
    try (QueueManager shop = QueueManager.builder("SHOP").listen(0).start();
        QueueManager bank = QueueManager.builder("BANK").listen(0).start();
        JMSContext client = new PosternConnectionFactory(shop.url()).createContext();
        JMSContext service = new PosternConnectionFactory(bank.url()).createContext()) {
      shop.mqsc(
          """
      DEFINE QLOCAL(BANK) USAGE(XMITQ) REPLACE
      DEFINE CHANNEL(SHOP.BANK) CHLTYPE(SDR) XMITQ(BANK) CONNAME('localhost(%s)') REPLACE
      DEFINE CHANNEL(BANK.SHOP) CHLTYPE(RCVR) REPLACE
      """
              .formatted(bank.port()));
      bank.mqsc(
          """
      DEFINE QLOCAL(PAYMENTS) REPLACE
      DEFINE QLOCAL(SHOP) USAGE(XMITQ) REPLACE
      DEFINE CHANNEL(BANK.SHOP) CHLTYPE(SDR) XMITQ(SHOP) CONNAME('localhost(%s)') REPLACE
      DEFINE CHANNEL(SHOP.BANK) CHLTYPE(RCVR) REPLACE
      """
              .formatted(shop.port()));

      Queue payments = client.createQueue("queue://BANK/PAYMENTS");
      Queue replies = client.createTemporaryQueue();
      client.createProducer().setJMSReplyTo(replies).send(payments, "order 1");

      Message request = service.createConsumer(service.createQueue("PAYMENTS")).receive();
      service.createProducer().send(request.getJMSReplyTo(), "paid");

      System.out.println("BANK says: " + client.createConsumer(replies).receiveBody(String.class));
    }
  }
}
