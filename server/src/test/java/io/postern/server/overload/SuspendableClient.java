package io.postern.server.overload;

import io.postern.jms.Proxy;
import io.postern.transport.frame.ManagerFrame;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A connection through a proxy that can stop reading the server, as a suspended process would. */
final class SuspendableClient implements AutoCloseable {
  private final Proxy proxy;
  private final Connection connection;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  SuspendableClient(Proxy proxy, Connection connection) {
    this.proxy = proxy;
    this.connection = connection;
  }

  Connection connection() {
    return connection;
  }

  void listenTo(Destination topic) throws JMSException {
    Session session = connection.createSession(Session.DUPS_OK_ACKNOWLEDGE);
    session.createConsumer(topic).setMessageListener(message -> {});
  }

  /** Reads so many more of the server's frames, and then no more. */
  void suspendAfter(int frames) {
    AtomicInteger left = new AtomicInteger(frames);
    proxy.observe(
        frame -> {
          if (frame instanceof ManagerFrame && left.getAndDecrement() <= 0) {
            closed.join();
          }
        });
  }

  @Override
  public void close() throws IOException, JMSException {
    proxy.close();
    closed.complete(null);
    connection.close();
  }
}
