package io.postern.frameworks;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** An application that uses a URL, or else embeds a queue manager in a folder. */
public final class Deployment implements Consumer<List<String>> {
  public static void main(String[] arguments) {
    new Deployment().accept(List.of(arguments));
    System.out.println("Done");
  }

  @Override
  public void accept(List<String> arguments) {
    String place = arguments.get(0);
    if (place.contains("://")) {
      work(place);
      QueueManager.find("QM1").ifPresent(QueueManager::close);
      return;
    }
    try (var manager = QueueManager.builder("QM1").data(Path.of(place)).listen(0).start()) {
      manager.mqsc("DISPLAY QMGR");
      work(manager.url());
      work("vm://QM1");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Enough round trips for this thread to be lent the socket, and then the other kinds of work. */
  private static void work(String url) {
    try (JMSContext jms = new PosternConnectionFactory(url).createContext()) {
      Queue queue = jms.createQueue("ORDERS");
      JMSConsumer consumer = jms.createConsumer(queue, "kind = 'new'");
      for (int i = 0; i < 200; i++) {
        jms.createProducer().setProperty("kind", "new").send(queue, Map.of("order", i));
        Objects.requireNonNull(consumer.receiveBody(Map.class, 60_000));
      }
      jms.createProducer().setProperty("kind", "new").send(queue, new byte[3 << 20]);
      Objects.requireNonNull(consumer.receiveBody(byte[].class, 60_000));

      CompletableFuture<Object> heard = new CompletableFuture<>();
      Queue replies = jms.createTemporaryQueue();
      jms.createProducer().send(replies, "done");
      jms.createConsumer(replies).setMessageListener(heard::complete);
      heard.join();
    }
  }
}
