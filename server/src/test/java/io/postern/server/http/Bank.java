package io.postern.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Ports;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Two queue managers with traffic and trouble, so that every page has something to show. */
final class Bank implements AutoCloseable {
  private static final String LONDON =
      """
      DEFINE QLOCAL(PAYMENTS.IN)
      DEFINE QLOCAL(PAYMENTS.SETTLE) MAXDEPTH(50000)
      DEFINE QLOCAL(FRAUD.CHECK)
      DEFINE QLOCAL(REFUNDS) BOTHRESH(1) MSGTRACE(ON)
      DEFINE QLOCAL(BATCH.INIT)
      DEFINE PROCESS(PRINT) APPLICID('print-statements')
      DEFINE QLOCAL(STATEMENTS) TRIGGER TRIGTYPE(DEPTH) TRIGDPTH(5000) INITQ(BATCH.INIT) PROCESS(PRINT)
      ALTER QLOCAL(REFUNDS) TRIGGER INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE) PROCESS(PRINT)
      DEFINE QLOCAL(PARIS) USAGE(XMITQ)
      DEFINE QLOCAL(TOKYO) USAGE(XMITQ)
      DEFINE CHANNEL(LONDON.PARIS) CHLTYPE(SDR) XMITQ(PARIS) CONNAME('127.0.0.1(%d)')
      DEFINE CHANNEL(LONDON.TOKYO) CHLTYPE(SDR) XMITQ(TOKYO) CONNAME('127.0.0.1(%d)')
      DEFINE CHANNEL(PARIS.LONDON) CHLTYPE(RCVR)
      DEFINE CHANNEL(BRANCHES) CHLTYPE(SVRCONN)
      """;
  private static final String PARIS =
      """
      DEFINE QLOCAL(CLEARING)
      DEFINE QLOCAL(LONDON) USAGE(XMITQ)
      DEFINE CHANNEL(LONDON.PARIS) CHLTYPE(RCVR)
      DEFINE CHANNEL(PARIS.LONDON) CHLTYPE(SDR) XMITQ(LONDON) CONNAME('127.0.0.1(%d)')
      """;

  final Served london;
  private final QueueManager paris;
  private final JMSContext sender;
  private final JMSContext listener;
  private final JMSContext abroad;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final Random random = new Random(1);
  private int ticks;
  private int payments;

  Bank(Path folder) throws IOException {
    london = new Served("LONDON", folder.resolve("london"));
    paris = QueueManager.builder("PARIS").data(folder.resolve("paris")).listen(0).start();
    london.manager.mqsc(LONDON.formatted(paris.port(), Ports.reserve()));
    paris.mqsc(PARIS.formatted(london.manager.port()));
    sender =
        connect(
            london.manager,
            "?channel=BRANCHES&application=branch-gateway",
            JMSContext.SESSION_TRANSACTED);
    abroad = connect(paris, "", JMSContext.SESSION_TRANSACTED);
    listener =
        connect(
            london.manager,
            "?channel=BRANCHES&application=ledger-service",
            JMSContext.DUPS_OK_ACKNOWLEDGE);
    listener.setClientID("ledger");
    for (String queue : List.of("PAYMENTS.IN", "FRAUD.CHECK", "BATCH.INIT")) {
      listener.createConsumer(listener.createQueue(queue)).setMessageListener(message -> {});
    }
    listener.createDurableConsumer(listener.createTopic("rates/eur"), "rates");
    for (int i = 0; i < 3; i++) {
      poison(payment());
    }
    clock.scheduleWithFixedDelay(this::tick, 0, 250, TimeUnit.MILLISECONDS);
  }

  private static JMSContext connect(QueueManager manager, String options, int mode) {
    return new PosternConnectionFactory(manager.url() + options).createContext(mode);
  }

  /** Makes a dead letter with this text in its body and in a property. */
  void poison(String text) {
    try (JMSContext work =
        connect(london.manager, "?application=refunds", JMSContext.SESSION_TRANSACTED)) {
      work.createProducer().setProperty("note", text).send(work.createQueue("REFUNDS"), text);
      work.commit();
      work.createConsumer(work.createQueue("REFUNDS"), "note = '" + text + "'").receive(30_000);
      work.rollback();
    }
  }

  private String payment() {
    return "{\"payment\": %d, \"amount\": %d.50, \"currency\": \"EUR\", \"payee\": \"DE%08d\"}"
        .formatted(70_000 + payments++, random.nextInt(9000), random.nextInt(99_999_999));
  }

  private void tick() {
    int busy = (int) (30 + 14 * Math.sin(ticks++ / 40.0)) + random.nextInt(8);
    send(sender, "PAYMENTS.IN", busy);
    send(sender, "PAYMENTS.SETTLE", busy / 3);
    send(sender, "STATEMENTS", random.nextInt(3));
    send(sender, "queue://PARIS/CLEARING", busy / 2);
    send(sender, "queue://TOKYO/CLEARING", random.nextInt(2));
    send(abroad, "queue://LONDON/FRAUD.CHECK", 8);
    if (ticks % 320 > 220) {
      try (var settlement = sender.createConsumer(sender.createQueue("PAYMENTS.SETTLE"))) {
        for (int i = 0; i < 24; i++) {
          settlement.receiveNoWait();
        }
        sender.commit();
      }
    }
  }

  private void send(JMSContext from, String queue, int count) {
    JMSProducer producer = from.createProducer().setProperty("region", "EU");
    for (int i = 0; i < count; i++) {
      producer.send(from.createQueue(queue), payment());
    }
    from.commit();
  }

  @Override
  public void close() {
    clock.shutdown();
    Browser.eventually(() -> assertThat(clock.isTerminated()).isTrue());
    List.of(sender, listener, abroad).forEach(JMSContext::close);
    paris.close();
    london.close();
  }
}
