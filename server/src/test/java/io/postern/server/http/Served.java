package io.postern.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.transport.frame.BranchId;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A queue manager with its HTTP port on loopback, and a client of that port. */
final class Served implements AutoCloseable {
  final QueueManager manager;
  final WebServer web;
  private HttpClient client = HttpClient.newHttpClient();

  Served(String name, Path data) throws IOException {
    this(QueueManager.builder(name).data(data));
  }

  Served(QueueManager.Builder builder) throws IOException {
    this(builder.listen(0).start());
  }

  Served(QueueManager manager) throws IOException {
    this(manager, 0);
  }

  Served(QueueManager manager, int httpPort) throws IOException {
    this.manager = manager;
    web = new WebServer(manager, new InetSocketAddress(InetAddress.getLoopbackAddress(), httpPort));
  }

  /** Later requests make new connections. */
  void trust(SSLContext context) {
    client = HttpClient.newBuilder().sslContext(context).build();
  }

  String token() throws IOException {
    return manager.dataFolder().access().orElseThrow().token();
  }

  JMSContext connect() {
    return new PosternConnectionFactory(manager.url()).createContext();
  }

  /** Prepares an XA branch that sends one message, and gives that message's id. */
  String prepare(String queue, String global) throws XAException, JMSException {
    Xid xid = new BranchId(7, global, "01");
    String url = manager.url() + "?application=booking";
    try (XAJMSContext context = new PosternXAConnectionFactory(url).createXAContext()) {
      XAResource resource = context.getXAResource();
      Message message = context.createTextMessage("payment");
      resource.start(xid, XAResource.TMNOFLAGS);
      context.createProducer().send(context.createQueue(queue), message);
      resource.end(xid, XAResource.TMSUCCESS);
      resource.prepare(xid);
      return message.getJMSMessageID();
    }
  }

  /** The route is a method, a blank and a path. Headers are names and values by turns. */
  HttpResponse<String> send(String route, Object body, String... headers) {
    String[] parts = route.split(" ", 2);
    String json = body instanceof String text ? text : new Gson().toJson(body);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(web.url() + parts[1]))
            .method(
                parts[0],
                parts[0].equals("POST") ? BodyPublishers.ofString(json) : BodyPublishers.noBody())
            .header("Content-Type", "application/json");
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    try {
      return client.send(request.build(), BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  HttpResponse<String> tryLogin(String user, String password) {
    return send("POST /api/login", Map.of("user", user, "password", password));
  }

  /** The cookie's header and then the key's. */
  String[] logIn(String user, String password) {
    HttpResponse<String> answer = tryLogin(user, password);
    String key = json(answer).get("key").getAsString();
    String cookie = answer.headers().firstValue("Set-Cookie").orElseThrow().split(";")[0];
    return new String[] {"Cookie", cookie, ConsoleAuthenticator.KEY_HEADER, key};
  }

  static JsonObject json(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return JsonParser.parseString(answer.body()).getAsJsonObject();
  }

  @Override
  public void close() {
    web.close();
    manager.close();
  }
}
