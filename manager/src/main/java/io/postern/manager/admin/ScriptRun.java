package io.postern.manager.admin;

import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Script;
import io.postern.manager.mqsc.Statement;
import io.postern.manager.mqsc.SyntaxError;
import io.postern.manager.security.Permissions;
import io.postern.manager.session.Administration.ScriptResult;
import io.postern.manager.turn.Scheduler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A running script, executed in slices so that other work goes on. Owned by the core's thread. */
record ScriptRun(
    CommandTable commands,
    @Nullable Permissions caller,
    Scheduler scheduler,
    Script script,
    ScriptTranscript transcript,
    Consumer<ScriptResult> done) {
  private static final int COMMANDS_PER_SLICE = 100;
  private static final int OUTPUT_PER_SLICE = 64 * 1024;

  void proceed() {
    int enough = transcript.length() + OUTPUT_PER_SLICE;
    for (int i = 0; i < COMMANDS_PER_SLICE && transcript.length() < enough; i++) {
      Statement statement = script.next();
      if (statement == null || !transcript.admit(statement)) {
        done.accept(transcript.result());
        transcript.answered();
        return;
      }
      if (statement instanceof SyntaxError error) {
        transcript.reject(error);
      } else if (statement instanceof Command command) {
        CommandRequest request = new CommandRequest(command, caller, transcript, this::proceedSoon);
        if (!request.attempt(() -> commands.dispatch(request))) {
          return;
        }
      }
    }
    proceedSoon();
  }

  private void proceedSoon() {
    scheduler.soon(this::proceed);
  }
}
