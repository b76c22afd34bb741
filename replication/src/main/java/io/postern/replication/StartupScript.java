package io.postern.replication;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.manager.admin.PasswordHasher;
import io.postern.manager.admin.PreparedHashes;
import io.postern.manager.core.Core;
import io.postern.manager.mqsc.Script;
import io.postern.manager.mqsc.Statement;
import io.postern.manager.mqsc.SyntaxError;
import io.postern.manager.session.Administration.ScriptResult;
import io.postern.manager.state.JournalRecord;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The MQSC that a replica was started with. It runs when the replica first leads, before any client
 * is served, so its passwords are hashed while it follows. Any thread may call it.
 */
final class StartupScript {
  private static final Logger LOG = LoggerFactory.getLogger(StartupScript.class);

  private static final int IDLE_SECONDS = 10;

  private final ThreadPoolExecutor hashing =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("postern-script-hash", true),
          new ThreadPoolExecutor.DiscardPolicy());

  /** Null if there is no script, or once it has run. */
  private volatile @Nullable Pending pending;

  private record Pending(String text, PreparedHashes hashes) {}

  /** Checks the syntax now, since this replica may not lead for months. */
  StartupScript(@Nullable String text) {
    if (text != null) {
      checkSyntax(text);
      pending = new Pending(text, new PreparedHashes(text, PasswordHasher.ON_DEMAND, hashing));
    }
  }

  private static void checkSyntax(String text) {
    Script statements = new Script(text);
    for (Statement next = statements.next(); next != null; next = statements.next()) {
      if (next instanceof SyntaxError error) {
        throw new IllegalArgumentException(
            "Line %s of the start-up script: %s".formatted(error.line(), error.cause()));
      }
    }
  }

  /** This replica has applied a record as a follower. */
  void applied(JournalRecord record) {
    Pending script = pending;
    if (script != null) {
      script.hashes.apply(record);
    }
  }

  /** Another replica leads, so there is time to prepare. */
  void following() {
    Pending script = pending;
    if (script != null) {
      script.hashes.start();
    }
  }

  void run(Core core, Consumer<ScriptResult> done) {
    Pending script = pending;
    if (script == null) {
      done.accept(new ScriptResult("", 0));
    } else {
      core.mqsc().runAtStart(script.text, script.hashes, done);
    }
  }

  /**
   * Takes the result, once it is durable. A failed command does not stop the replica, as it would a
   * lone queue manager: in a failover, that could cost the group its majority.
   */
  void finished(ScriptResult result) {
    close();
    if (result.failures() > 0) {
      LOG.error(
          "Commands of the start-up script failed:{}{}", System.lineSeparator(), result.text());
    }
  }

  /** Drops the script, and any hashing that is left. */
  void close() {
    pending = null;
    hashing.shutdownNow();
  }
}
