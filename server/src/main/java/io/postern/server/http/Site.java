package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.QueueManager;
import io.postern.server.http.metrics.Metrics;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** The routes, and what each asks of its caller. Any thread may call it. */
final class Site implements AutoCloseable {
  private static final String HEALTH = "/health";

  /** Each may hold a script, a page of messages or the status of every queue. The rest wait. */
  private static final int MOST_AT_ONCE = 4;

  private final Map<String, Handler> routes = new LinkedHashMap<>();
  private final Semaphore workers = new Semaphore(MOST_AT_ONCE, true);
  private final Gate gate;
  private final Metrics metrics;
  private final Sampler sampler;

  private interface Handler {
    Response answer(Request request) throws IOException;
  }

  private interface Action {
    Object perform(Request request, Credentials caller) throws IOException;
  }

  Site(QueueManager manager, int port) {
    gate = new Gate(manager, port);
    metrics = new Metrics(manager);
    sampler = new Sampler(manager);
    Reports reports = new Reports(manager, sampler);
    Operations operations = new Operations(manager);
    routes.put("GET " + HEALTH, request -> health());
    routes.put("GET /metrics", this::metrics);
    routes.put("POST /api/login", gate::logIn);
    routes.put(
        "POST /api/logout",
        request -> {
          gate.admitSession(request);
          return gate.logOut(request);
        });
    behindLogin("GET /api/summary", (request, caller) -> reports.summary(caller.user()));
    behindLogin("GET /api/queue", (request, caller) -> reports.queue(request.parameter("name")));
    behindLogin("GET /api/channels", (request, caller) -> reports.channels());
    behindLogin("GET /api/queues", filtered(reports::queues));
    behindLogin("GET /api/triggers", filtered(reports::triggers));
    behindLogin("GET /api/connections", filtered(reports::connections));
    behindLogin("GET /api/subscriptions", filtered(reports::subscriptions));
    behindLogin("GET /api/messages", operations::browse);
    behindLogin("POST /api/replay", operations::replay);
    behindLogin("POST /api/mqsc", operations::mqsc);
  }

  private void behindLogin(String route, Action action) {
    routes.put(
        route,
        request -> {
          Credentials caller = gate.admitSession(request);
          workers.acquireUninterruptibly();
          try {
            return Response.json(action.perform(request, caller));
          } finally {
            workers.release();
          }
        });
  }

  private static Action filtered(Function<String, Object> report) {
    return (request, caller) -> report.apply(request.parameter("filter"));
  }

  /** Each as its method, a blank and its path. */
  Set<String> routes() {
    return routes.keySet();
  }

  Response answer(Request request) throws IOException {
    try {
      return route(request);
    } catch (HttpError e) {
      return error(e.status(), e);
    } catch (Refusal e) {
      return error(
          e.reason().kind() == Reason.Kind.CONNECTION ? HTTP_UNAVAILABLE : HTTP_BAD_REQUEST, e);
    } catch (IllegalArgumentException e) {
      return error(HTTP_BAD_REQUEST, e);
    }
  }

  private Response route(Request request) throws IOException {
    String path = Objects.requireNonNullElse(request.uri().getRawPath(), "");
    if (!path.equals(HEALTH)) {
      Provenance.check(request);
    }
    String method = request.method().equals("HEAD") ? "GET" : request.method();
    Handler handler = routes.get(method + " " + path);
    if (handler != null) {
      return handler.answer(request);
    }
    String allowed = routes.containsKey("POST " + path) ? "POST" : "GET";
    return method.equals(allowed)
        ? Assets.find(path)
        : Response.error(HTTP_BAD_METHOD, "Use " + allowed + ".").with("Allow", allowed);
  }

  private static Response error(int status, RuntimeException cause) {
    return Response.error(status, String.valueOf(cause.getMessage()));
  }

  private Response health() {
    return sampler.isAnswered()
        ? Response.json(Map.of("status", "UP"))
        : Response.json(Map.of("status", "DOWN")).withStatus(HTTP_UNAVAILABLE);
  }

  private Response metrics(Request request) {
    try {
      gate.admitScraper(request);
    } catch (HttpError e) {
      return error(e.status(), e)
          .with("WWW-Authenticate", "Basic realm=\"Postern\", charset=\"UTF-8\"");
    }
    return Response.of(Metrics.CONTENT_TYPE, metrics.scrape().getBytes(UTF_8));
  }

  @Override
  public void close() {
    sampler.close();
    metrics.close();
  }
}
