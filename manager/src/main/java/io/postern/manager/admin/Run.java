package io.postern.manager.admin;

import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Script;
import io.postern.manager.mqsc.Statement;
import io.postern.manager.mqsc.SyntaxError;
import io.postern.manager.session.Administration.Result;
import io.postern.manager.turn.Scheduler;
import java.util.function.Consumer;

/** One script on its way through the core, a slice at a time. Owned by the core's thread. */
final class Run {
  private static final int COMMANDS_A_SLICE = 100;
  private static final int OUTPUT_A_SLICE = 64 * 1024;

  private final Commands commands;
  private final Scheduler scheduler;
  private final Script script;
  private final Transcript transcript;
  private final Consumer<Result> done;

  Run(
      Commands commands,
      Scheduler scheduler,
      String script,
      Transcript transcript,
      Consumer<Result> done) {
    this.commands = commands;
    this.scheduler = scheduler;
    this.script = new Script(script);
    this.transcript = transcript;
    this.done = done;
  }

  void proceed() {
    int enough = transcript.length() + OUTPUT_A_SLICE;
    for (int i = 0; i < COMMANDS_A_SLICE && transcript.length() < enough; i++) {
      Statement statement = script.next();
      if (statement == null || !transcript.admit(statement)) {
        done.accept(transcript.result());
        return;
      }
      if (statement instanceof SyntaxError error) {
        transcript.reject(error);
      } else if (statement instanceof Command command) {
        Request request = new Request(command, transcript, this::proceedSoon);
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
