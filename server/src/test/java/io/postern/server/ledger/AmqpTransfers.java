package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.qpid.jms.JmsConnectionFactory;

/**
 * Qpid JMS sends numbered messages to one queue, and moves them in transactions to another, where a
 * native client checks them. A send that fails is made again as a new attempt. So each number must
 * arrive and no attempt twice, however its send and its commit ended.
 */
final class AmqpTransfers extends SingleFlow {
  private static final int BATCH = 5;

  private final Site site;
  private final JMSContext checking;
  private final JMSConsumer arrivals;
  private final Set<Long> arrivedAttempts = new HashSet<>();
  private volatile Connection connection;
  private Session moving;
  private MessageProducer sender;
  private MessageConsumer from;
  private MessageProducer to;
  private int connections;
  private long sent;
  private long attempts;

  AmqpTransfers(Site site) {
    this.site = site;
    checking =
        new PosternConnectionFactory(Traffic.patient(site.url()))
            .createContext(Session.SESSION_TRANSACTED);
    arrivals = checking.createConsumer(checking.createQueue("LONG"));
    start();
  }

  /** Tries the replicas in turn, as a client that follows no redirect must. */
  private void connect() throws JMSException {
    String url =
        "amqp://%s?amqp.idleTimeout=2000&transport.connectTimeout=2000&jms.connectTimeout=5000&jms.closeTimeout=1000"
            .formatted(site.network.addressOf(connections++ % site.machines.size()));
    connection = new JmsConnectionFactory(url).createConnection();
    connection.start();
    Session sending = connection.createSession();
    sender = sending.createProducer(sending.createQueue("ORDERS"));
    moving = connection.createSession(Session.SESSION_TRANSACTED);
    from = moving.createConsumer(moving.createQueue("ORDERS"));
    to = moving.createProducer(moving.createQueue("LONG"));
  }

  @Override
  void step(boolean sending) throws Exception {
    try {
      if (connection == null) {
        connect();
      }
      while (sending && sent - received() < DEPTH) {
        send();
      }
      move();
    } catch (JMSException lost) {
      disconnect();
      Thread.sleep(50);
    }
    checkArrivals();
  }

  private void send() throws JMSException {
    long calledNs = System.nanoTime();
    Message message = moving.createTextMessage(Long.toString(sent));
    message.setLongProperty("attempt", attempts++);
    sender.send(message);
    sent++;
    confirmed(calledNs);
  }

  private void move() throws JMSException {
    for (int i = 0; i < BATCH; i++) {
      Message message = from.receive(100);
      if (message == null) {
        break;
      }
      to.send(message);
    }
    moving.commit();
  }

  private void checkArrivals() throws JMSException {
    List<Message> batch = new ArrayList<>();
    for (Message next = arrivals.receive(5); next != null; next = arrivals.receiveNoWait()) {
      batch.add(next);
    }
    if (!Traffic.committed(checking)) {
      return;
    }
    for (Message message : batch) {
      long number = Long.parseLong(message.getBody(String.class));
      assertThat(arrivedAttempts.add(message.getLongProperty("attempt")))
          .as("an attempt to send %d arrives once", number)
          .isTrue();
      arrived(number);
    }
  }

  @Override
  boolean isDrained() {
    return received() >= sent;
  }

  private void disconnect() {
    Connection open = connection;
    connection = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (JMSException broken) {
      System.out.println("A broken connection did not close cleanly: " + broken);
    }
  }

  @Override
  public void close() {
    super.close();
    disconnect();
    checking.close();
  }
}
