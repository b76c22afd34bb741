package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.server.http.WebRoutes.Handler;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The routes that the console's pages call, with the role and the worker that each needs. Any
 * thread may call it.
 */
final class ConsoleRoutes {
  static final int MAX_REQUEST_BYTES = 1024 * 1024;

  /** Bounds memory: each request may hold a script, a page of messages or every queue's status. */
  private static final int MAX_CONCURRENT_REQUESTS = 4;

  private final Map<String, Handler> routes = new LinkedHashMap<>();
  private final ConsoleAuthenticator authenticator;

  /** Status has workers of its own, so that pages stay live during long work on messages. */
  private final Semaphore statusWorkers = new Semaphore(MAX_CONCURRENT_REQUESTS, true);

  private final Semaphore operationWorkers = new Semaphore(MAX_CONCURRENT_REQUESTS, true);

  /** A download or an upload holds a whole message, outside the queue manager's memory budget. */
  private final Semaphore fileWorker = new Semaphore(1, true);

  private interface OperatorHandler {
    WebResponse answer(WebRequest request, Operator operator) throws IOException;
  }

  private interface FileWriter {
    Object write(Fields query, Operator operator, OutputStream out) throws IOException;
  }

  ConsoleRoutes(QueueManager manager, ConsoleAuthenticator authenticator, StatusSampler sampler) {
    this.authenticator = authenticator;
    routes.put("POST /api/login", authenticator::logIn);
    routes.put(
        "POST /api/logout",
        request -> {
          authenticator.authenticateSession(request);
          return authenticator.logOut(request);
        });
    addStatus(
        new ConsoleViews(manager, sampler),
        new ConsoleTables(ManagerInternals.of(manager), sampler));
    OperatorConnector connector = new OperatorConnector(manager);
    addCommands(new ConsoleCommands(connector, ManagerInternals.of(manager)));
    addMessages(new ConsoleMessages(connector));
    addFiles(new ConsoleFiles(connector));
  }

  /** By {@code METHOD /path}. */
  Map<String, Handler> routes() {
    return routes;
  }

  private void addStatus(ConsoleViews views, ConsoleTables tables) {
    behindLogin(
        "GET /api/summary",
        statusWorkers,
        (request, operator) -> WebResponse.json(views.summary(operator)));
    status("totals", query -> views.totals());
    status("queue", query -> views.queue(query.text("name")));
    status("subscription", query -> views.subscription(query.text("name"), query.text("clientId")));
    status("network", query -> views.network());
    status("queues", tables::queues);
    status("channels", tables::channels);
    status("triggers", tables::triggers);
    status("connections", tables::connections);
    status("subscriptions", tables::subscriptions);
    status("defined-subscriptions", tables::definedSubscriptions);
    status("handles", tables::handles);
    status("branches", tables::branches);
    status("trace", tables::trace);
  }

  private void addCommands(ConsoleCommands commands) {
    // The queue manager lets a read-only user's script display, and refuses its other commands.
    behindLogin("POST /api/mqsc", operationWorkers, withBody(commands::mqsc));
    behindLogin("POST /api/mqsc-preview", operationWorkers, withBody(commands::preview));
    action("trace", operationWorkers, withBody(commands::switchTrace));
    action("resolve", operationWorkers, withBody(commands::resolve));
  }

  private void addMessages(ConsoleMessages messages) {
    reading("messages", messages::page);
    reading("count", messages::count);
    action("apply", operationWorkers, withBody(messages::apply));
    action("send", operationWorkers, withBody(messages::send));
  }

  private void addFiles(ConsoleFiles files) {
    download("body", files::body);
    download("export", files::export);
    action(
        "import",
        fileWorker,
        (request, operator) ->
            WebResponse.json(files.importFile(request.query(), operator, request.body())));
  }

  private void status(String name, Function<Fields, Object> view) {
    behindLogin(
        "GET /api/" + name,
        statusWorkers,
        (request, operator) -> WebResponse.json(view.apply(request.query())));
  }

  private void reading(String name, BiFunction<Fields, Operator, Object> read) {
    behindLogin(
        "GET /api/" + name,
        operationWorkers,
        (request, operator) -> WebResponse.json(read.apply(request.query(), operator)));
  }

  /** A download takes its worker while it is sent, which is after it is answered. */
  private void download(String name, FileWriter file) {
    routes.put(
        "GET /api/" + name,
        request -> {
          Operator operator = authenticator.authenticateSession(request);
          Fields query = request.query();
          return WebResponse.download(
              out -> {
                fileWorker.acquireUninterruptibly();
                try {
                  return file.write(query, operator, out);
                } catch (HttpError | Refusal | IllegalArgumentException e) {
                  return Map.of("error", String.valueOf(e.getMessage()));
                } finally {
                  fileWorker.release();
                }
              });
        });
  }

  private void action(String name, Semaphore workers, OperatorHandler handler) {
    behindLogin(
        "POST /api/" + name,
        workers,
        (request, operator) -> {
          if (!operator.mayAct()) {
            throw new HttpError(HTTP_FORBIDDEN, "You are read-only. This needs ADMIN(YES).");
          }
          return handler.answer(request, operator);
        });
  }

  private static OperatorHandler withBody(BiFunction<Fields, Operator, Object> operation) {
    return (request, operator) ->
        WebResponse.json(operation.apply(request.fields(MAX_REQUEST_BYTES), operator));
  }

  private void behindLogin(String route, Semaphore workers, OperatorHandler handler) {
    routes.put(
        route,
        request -> {
          Operator operator = authenticator.authenticateSession(request);
          workers.acquireUninterruptibly();
          try {
            return handler.answer(request, operator);
          } finally {
            workers.release();
          }
        });
  }
}
