package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.replica.GroupStatus;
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
import org.jspecify.annotations.Nullable;

/** The HTTP routes, and the authentication that each needs. Any thread may call it. */
final class WebRoutes implements AutoCloseable {
  private static final String HEALTH = "/health";
  private static final String LEADING = "/health/leader";

  /** Bounds memory: each request may hold a script, a page of messages or every queue's status. */
  private static final int MAX_CONCURRENT_REQUESTS = 4;

  private final Map<String, Handler> routes = new LinkedHashMap<>();
  private final Semaphore workers = new Semaphore(MAX_CONCURRENT_REQUESTS, true);
  private final ConsoleAuthenticator authenticator;
  private final ManagerInternals internals;
  private final Metrics metrics;
  private final StatusSampler sampler;

  /** Only a replica has a role. */
  record Health(String status, GroupStatus.@Nullable Role role) {}

  private interface Handler {
    WebResponse answer(WebRequest request) throws IOException;
  }

  private interface RouteAction {
    Object perform(WebRequest request, Credentials caller) throws IOException;
  }

  WebRoutes(QueueManager manager, int port) {
    internals = ManagerInternals.of(manager);
    authenticator = new ConsoleAuthenticator(internals, port);
    metrics = new Metrics(manager);
    sampler = new StatusSampler(internals);
    ConsoleViews views = new ConsoleViews(manager, sampler);
    ConsoleOperations operations = new ConsoleOperations(manager);
    routes.put("GET " + HEALTH, request -> health(sampler.isHealthy()));
    routes.put("GET " + LEADING, request -> health(sampler.isHealthy() && internals.leads()));
    routes.put("GET /metrics", this::metrics);
    routes.put("POST /api/login", authenticator::logIn);
    routes.put(
        "POST /api/logout",
        request -> {
          authenticator.authenticateSession(request);
          return authenticator.logOut(request);
        });
    behindLogin("GET /api/summary", (request, caller) -> views.summary(caller.user()));
    behindLogin("GET /api/queue", (request, caller) -> views.queue(request.parameter("name")));
    behindLogin("GET /api/channels", (request, caller) -> views.channels());
    behindLogin("GET /api/queues", filtered(views::queues));
    behindLogin("GET /api/triggers", filtered(views::triggers));
    behindLogin("GET /api/connections", filtered(views::connections));
    behindLogin("GET /api/subscriptions", filtered(views::subscriptions));
    behindLogin("GET /api/messages", operations::browse);
    behindLogin("POST /api/replay", operations::replay);
    behindLogin("POST /api/mqsc", operations::mqsc);
  }

  private void behindLogin(String route, RouteAction action) {
    routes.put(
        route,
        request -> {
          Credentials caller = authenticator.authenticateSession(request);
          workers.acquireUninterruptibly();
          try {
            return WebResponse.json(action.perform(request, caller));
          } finally {
            workers.release();
          }
        });
  }

  private static RouteAction filtered(Function<String, Object> report) {
    return (request, caller) -> report.apply(request.parameter("filter"));
  }

  /** Each route as {@code METHOD /path}. */
  Set<String> routes() {
    return routes.keySet();
  }

  WebResponse answer(WebRequest request) throws IOException {
    try {
      return route(request);
    } catch (HttpError e) {
      return error(e.status(), e);
    } catch (Refusal e) {
      return error(
          e.reason().category() == Reason.Category.CONNECTION ? HTTP_UNAVAILABLE : HTTP_BAD_REQUEST,
          e);
    } catch (IllegalArgumentException e) {
      return error(HTTP_BAD_REQUEST, e);
    }
  }

  private WebResponse route(WebRequest request) throws IOException {
    String path = Objects.requireNonNullElse(request.uri().getRawPath(), "");
    if (!path.equals(HEALTH) && !path.equals(LEADING)) {
      OriginCheck.check(request);
    }
    String method = request.method().equals("HEAD") ? "GET" : request.method();
    Handler handler = routes.get(method + " " + path);
    if (handler != null) {
      return handler.answer(request);
    }
    String allowed = routes.containsKey("POST " + path) ? "POST" : "GET";
    return method.equals(allowed)
        ? Assets.find(path)
        : WebResponse.error(HTTP_BAD_METHOD, "Use " + allowed + ".").with("Allow", allowed);
  }

  private static WebResponse error(int status, RuntimeException cause) {
    return WebResponse.error(status, String.valueOf(cause.getMessage()));
  }

  private WebResponse health(boolean up) {
    GroupStatus group = internals.group();
    WebResponse answer =
        WebResponse.json(new Health(up ? "UP" : "DOWN", group == null ? null : group.role()));
    return up ? answer : answer.withStatus(HTTP_UNAVAILABLE);
  }

  private WebResponse metrics(WebRequest request) {
    try {
      authenticator.authenticateScraper(request);
    } catch (HttpError e) {
      return error(e.status(), e)
          .with("WWW-Authenticate", "Basic realm=\"Postern\", charset=\"UTF-8\"");
    }
    return WebResponse.of(Metrics.CONTENT_TYPE, metrics.scrape().getBytes(UTF_8));
  }

  @Override
  public void close() {
    sampler.close();
    metrics.close();
  }
}
