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

  /** Gives a table of status, in this turn or a later one, or else refuses at once. */
  void status(InquireStatus question, Consumer<StatusTable> done);

  /** What a script printed, and how many of its commands failed. */
  record ScriptResult(String text, int failures) {}
}
