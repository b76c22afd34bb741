package io.postern.server.overload;

import io.postern.jms.PosternXAConnectionFactory;
import io.postern.jms.Proxy;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Opens one application's connections, and closes those that are left when the server is killed.
 */
final class Clients implements AutoCloseable {
  private final ServerProcess server;
  private final Set<AutoCloseable> open = ConcurrentHashMap.newKeySet();

  Clients(ServerProcess server) {
    this.server = server;
  }

  XAConnection connect() throws JMSException {
    XAConnection connection = connectTo(server.port());
    open.add(connection);
    return connection;
  }

  SuspendableClient connectSuspendable() throws IOException, JMSException {
    Proxy proxy = new Proxy();
    open.add(proxy);
    proxy.forwardTo(server.port());
    SuspendableClient client = new SuspendableClient(proxy, connectTo(proxy.port()));
    open.add(client);
    return client;
  }

  /** It does not reconnect, so a link that the server cuts fails the run. */
  private static XAConnection connectTo(int port) throws JMSException {
    String url = "tcp://127.0.0.1:" + port + "?reconnectMs=0";
    XAConnection connection = new PosternXAConnectionFactory(url).createXAConnection();
    connection.start();
    return connection;
  }

  void close(AutoCloseable client) throws Exception {
    open.remove(client);
    client.close();
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable client : List.copyOf(open)) {
      close(client);
    }
  }
}
