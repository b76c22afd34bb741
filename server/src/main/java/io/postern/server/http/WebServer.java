package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.netty.util.NetUtil;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.transport.net.Tls;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port of a queue manager, on the JDK's server. Close it before its queue manager. */
public final class WebServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
  private static final int STOP_SECONDS = 5;

  /** The JDK's server takes its limits only as system properties. Times are in seconds. */
  private static final Map<String, String> LIMITS =
      Map.of(
          "jdk.httpserver.maxConnections", "256",
          "sun.net.httpserver.maxReqHeaderSize", "16384",
          "sun.net.httpserver.maxReqTime", "20",
          "sun.net.httpserver.maxRspTime", "600",
          "sun.net.httpserver.nodelay", "true");

  /** It has a thread for each connection at most, so a slow client holds up no other. */
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> new Thread(task, "postern-http"));

  private final HttpServer server;
  private final WebRoutes routes;

  /** Starts to serve, over TLS if the queue manager has a key. Port zero picks a free one. */
  public WebServer(QueueManager manager, InetSocketAddress address) throws IOException {
    LIMITS.forEach(System.getProperties()::putIfAbsent);
    server = bind(address, ManagerInternals.of(manager).tls());
    routes = new WebRoutes(manager, server.getAddress().getPort());
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  private static HttpServer bind(InetSocketAddress address, Tls tls) throws IOException {
    try {
      if (!tls.serves()) {
        return HttpServer.create(address, 0);
      }
      HttpsServer secure = HttpsServer.create(address, 0);
      secure.setHttpsConfigurator(
          new HttpsConfigurator(ReloadingSslContext.of(tls)) {
            @Override
            public void configure(HttpsParameters parameters) {
              parameters.setSSLParameters(getSSLContext().createSSLEngine().getSSLParameters());
            }
          });
      return secure;
    } catch (BindException e) {
      throw new IOException(
          "Cannot serve HTTP on %s: %s. Choose another --http-port"
              .formatted(NetUtil.toSocketAddressString(address), e.getMessage()),
          e);
    }
  }

  /** Where a browser on this machine finds the console. */
  public String url() {
    InetSocketAddress bound = server.getAddress();
    InetAddress host =
        bound.getAddress().isAnyLocalAddress()
            ? InetAddress.getLoopbackAddress()
            : bound.getAddress();
    return (server instanceof HttpsServer ? "https://" : "http://")
        + NetUtil.toSocketAddressString(host.getHostAddress(), bound.getPort());
  }

  WebRoutes routes() {
    return routes;
  }

  /** After an exception the server drops the connection, so half a download never looks whole. */
  private void serve(HttpExchange exchange) throws IOException {
    WebRequest request =
        new WebRequest(
            exchange.getRequestMethod(),
            exchange.getRequestURI(),
            exchange.getRequestHeaders(),
            exchange.getRequestBody(),
            exchange.getRemoteAddress().getAddress(),
            exchange instanceof HttpsExchange);
    WebResponse response = answer(request);
    response.headers().forEach(exchange.getResponseHeaders()::set);
    if (request.method().equals("HEAD")) {
      exchange.sendResponseHeaders(response.status(), -1);
    } else {
      exchange.sendResponseHeaders(response.status(), response.length());
      try {
        response.body().writeTo(exchange.getResponseBody());
      } catch (RuntimeException e) {
        LOG.warn("Cannot finish the answer to {}: {}", request, e.toString());
        throw e;
      }
    }
    exchange.close();
  }

  private WebResponse answer(WebRequest request) throws IOException {
    try {
      return routes.answer(request);
    } catch (RuntimeException e) {
      LOG.error("Cannot answer {}", request, e);
      return WebResponse.error(
          HTTP_INTERNAL_ERROR, "That failed. The queue manager's log says why.");
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    try {
      threads.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    routes.close();
  }
}
