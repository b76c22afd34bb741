package io.postern.server.http;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.replica.GroupStatus;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.Reason;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Address;
import io.postern.transport.net.Url;
import java.io.IOException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What an operator does from the console. Each call is a connection of that operator's own, so the
 * queue manager applies their authority and logs their name. Any thread may call it.
 */
final class ConsoleOperations {
  static final int MAX_REQUEST_BYTES = 1024 * 1024;
  static final int MAX_MESSAGES = 100;
  private static final Logger LOG = LoggerFactory.getLogger(ConsoleOperations.class);

  private final QueueManager manager;
  private final Url url;

  ConsoleOperations(QueueManager manager) {
    this.manager = manager;
    url =
        new Url(
            Url.Scheme.VM, manager.name(), Map.of("data", manager.dataFolder().path().toString()));
  }

  private OperatorConnection connect(Credentials caller) {
    GroupStatus group = ManagerInternals.of(manager).group();
    if (group != null && !group.leads()) {
      throw Reason.Q_MGR_NOT_AVAILABLE.because(group.whyNotLeading());
    }
    return OperatorConnection.open(url, caller.user(), caller.password(), Hello.MESSAGE_TOOL);
  }

  private Address existing(String name) {
    return Address.queue(ConsoleViews.find(ManagerInternals.of(manager).status(), name).name());
  }

  Object browse(WebRequest request, Credentials caller) {
    Address queue = existing(request.parameter("queue"));
    try (OperatorConnection connection = connect(caller)) {
      MessagePage page =
          connection
              .messages()
              .page(
                  MessageSelection.ofQueue(queue.name()).matching(request.parameter("selector")),
                  "",
                  MAX_MESSAGES,
                  ConsoleMessage.MAX_BODY_BYTES);
      return Map.of(
          "messages",
          page.messages().stream().map(ConsoleMessage::of).toList(),
          "more",
          page.more());
    }
  }

  Object replay(WebRequest request, Credentials caller) throws IOException {
    Map<String, String> fields = request.fields(MAX_REQUEST_BYTES);
    Address queue = existing(fields.getOrDefault("queue", ""));
    try (OperatorConnection connection = connect(caller)) {
      ActionResult result =
          connection
              .messages()
              .apply(
                  MessageAction.REPLAY,
                  MessageSelection.ofQueue(queue.name())
                      .matching(fields.getOrDefault("selector", "")),
                  Long.MAX_VALUE);
      LOG.info("By {}: replayed {} from {}", caller.user(), result.done(), queue);
      return Map.of("moved", result.done(), "left", result.left());
    }
  }

  Object mqsc(WebRequest request, Credentials caller) throws IOException {
    String script = request.fields(MAX_REQUEST_BYTES).getOrDefault("script", "");
    try (OperatorConnection connection = connect(caller)) {
      OperatorConnection.ScriptOutput printed = connection.run(script);
      return Map.of("text", printed.body() + printed.counts(), "failures", printed.failures());
    }
  }
}
