package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;

/** Starts a queue manager in this JVM, sends to it, and administers it. */
public final class Embedded {
  private Embedded() {}

  public static void main(String[] args) throws IOException {
    try (QueueManager manager =
            QueueManager.builder("APP")
                .data(Path.of("postern-data/APP"))
                .heapBytes(64L * 1024 * 1024)
                .mqsc("DEFINE QLOCAL(ORDERS) REPLACE")
                .start();
        JMSContext context = new PosternConnectionFactory("vm://APP").createContext()) {
      context.createProducer().send(context.createQueue("ORDERS"), "order 1");
      System.out.println(manager.mqsc("DISPLAY QLOCAL(ORDERS) CURDEPTH"));
    }
  }
}
