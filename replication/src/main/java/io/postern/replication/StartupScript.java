package io.postern.replication;

import io.postern.manager.core.Core;
import io.postern.manager.mqsc.Script;
import io.postern.manager.mqsc.Statement;
import io.postern.manager.mqsc.SyntaxError;
import io.postern.manager.session.Administration.ScriptResult;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The MQSC that a replica was started with. It runs when the replica first leads, before any client
 * is served. The loop owns it.
 */
final class StartupScript {
  private static final Logger LOG = LoggerFactory.getLogger(StartupScript.class);

  private @Nullable String text;

  /** Checks the syntax now, since this replica may not lead for months. */
  StartupScript(@Nullable String text) {
    this.text = text;
    Script statements = new Script(text == null ? "" : text);
    for (Statement next = statements.next(); next != null; next = statements.next()) {
      if (next instanceof SyntaxError error) {
        throw new IllegalArgumentException(
            "Line %s of the start-up script: %s".formatted(error.line(), error.cause()));
      }
    }
  }

  void run(Core core, Consumer<ScriptResult> done) {
    if (text == null) {
      done.accept(new ScriptResult("", 0));
    } else {
      core.mqsc().runAtStart(text, done);
    }
  }

  /**
   * Takes the result, once it is durable. A failed command does not stop the replica, as it would a
   * lone queue manager: in a failover, that could cost the group its majority.
   */
  void finished(ScriptResult result) {
    text = null;
    if (result.failures() > 0) {
      LOG.error(
          "Commands of the start-up script failed:{}{}", System.lineSeparator(), result.text());
    }
  }
}
