package io.postern.manager.session;

import io.postern.manager.security.Permissions;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import java.util.function.Consumer;

/** Runs MQSC for a user who is already authorised, on the core's thread. */
public interface Administration {
  /**
   * Runs a script, which may take several turns. Of a read-only user's it runs only what changes
   * nothing.
   */
  void run(String script, Permissions caller, Consumer<ScriptResult> done);

  /** Answers a question about the state of queues, channels or connections, or refuses it. */
  StatusTable status(InquireStatus question);

  /** What a script printed, and how many of its commands failed. */
  record ScriptResult(String text, int failures) {}
}
