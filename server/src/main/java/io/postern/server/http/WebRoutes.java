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
import org.jspecify.annotations.Nullable;

/**
 * Routes each HTTP request: to health, the metrics, the console's API or its files. Any thread may
 * call it.
 */
final class WebRoutes implements AutoCloseable {
  private static final String HEALTH = "/health";
  private static final String LEADING = "/health/leader";

  private final Map<String, Handler> routes = new LinkedHashMap<>();

  private final ConsoleAuthenticator authenticator;
  private final ManagerInternals internals;
  private final Metrics metrics;
  private final StatusSampler sampler;

  /** Only a replica has a role. */
  record Health(String status, GroupStatus.@Nullable Role role) {}

  interface Handler {
    WebResponse answer(WebRequest request) throws IOException;
  }

  WebRoutes(QueueManager manager, int port) {
    internals = ManagerInternals.of(manager);
    authenticator = new ConsoleAuthenticator(internals, port);
    metrics = new Metrics(manager);
    sampler = new StatusSampler(internals);
    routes.put("GET " + HEALTH, request -> health(sampler.isHealthy()));
    routes.put("GET " + LEADING, request -> health(sampler.isHealthy() && internals.leads()));
    routes.put("GET /metrics", this::metrics);
    routes.putAll(new ConsoleRoutes(manager, authenticator, sampler).routes());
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
      // Each such request would wait too, and keep one of the port's connections from /health.
      if (path.startsWith("/api/") && sampler.isUnanswered()) {
        throw new HttpError(HTTP_UNAVAILABLE, "The queue manager is not answering.");
      }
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
