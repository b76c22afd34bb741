package io.postern.server.http;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.replica.GroupStatus;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.net.Url;
import java.util.Map;

/**
 * Opens a connection of an operator's own, so that the queue manager applies their authority and
 * logs their name. Any thread may call it.
 */
final class OperatorConnector {
  private final ManagerInternals internals;
  private final Url url;

  OperatorConnector(QueueManager manager) {
    internals = ManagerInternals.of(manager);
    url =
        new Url(
            Url.Scheme.VM, manager.name(), Map.of("data", manager.dataFolder().path().toString()));
  }

  OperatorConnection connect(Operator operator) {
    GroupStatus group = internals.group();
    if (group != null && !group.leads()) {
      throw Reason.Q_MGR_NOT_AVAILABLE.because(group.whyNotLeading());
    }
    Credentials credentials = operator.credentials();
    return OperatorConnection.open(
        url, credentials.user(), credentials.password(), Hello.MESSAGE_TOOL);
  }
}
