package io.postern.manager.admin;

import io.postern.manager.session.Administration;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.session.Services;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import java.util.function.Consumer;

/** Runs MQSC scripts. Owned by the core's thread. */
public final class Mqsc implements Administration {
  private final Scheduler scheduler;
  private final DisplayTables tables;
  private final ScriptMemory memory;
  private final CommandTable commands = new CommandTable();

  public Mqsc(Services services, ServerConnections connections, Host host) {
    scheduler = services.scheduler();
    memory = new ScriptMemory(services.log().budget());
    StartupPasswords passwords = new StartupPasswords(services.log());
    new DefineCommands(services, host, passwords).addTo(commands);
    new DeleteCommands(services, passwords).addTo(commands);
    tables = new DisplayTables(services, connections);
    new DisplayCommands(tables).addTo(commands);
    new DumpCommands(services.catalog(), services.security()).addTo(commands);
    new AuthrecCommands(services).addTo(commands);
    new ChlauthCommands(services, host).addTo(commands);
    new ChannelCommands(services).addTo(commands);
    new OperatorCommands(services, connections).addTo(commands);
  }

  @Override
  public void run(String script, String user, Consumer<ScriptResult> done) {
    boolean room = memory.hasRoomFor(script);
    ScriptTranscript transcript = new ScriptTranscript(user, false, memory.charge(script));
    if (room) {
      new ScriptRun(commands, scheduler, script, transcript, done).proceed();
    } else {
      transcript.fail(
          1, "other scripts hold all the memory for MQSC. Run this one when they have ended");
      done.accept(transcript.result());
    }
  }

  @Override
  public StatusTable status(InquireStatus question) {
    Table table =
        switch (question.subject()) {
          case "QSTATUS" -> tables.queueStatus("*");
          case "CHSTATUS" -> tables.channelStatus("*");
          case "CONN" -> tables.connections("*");
          default -> throw Reason.UNKNOWN_OBJECT_NAME.because("There is no such table of status");
        };
    return StatusTables.encode(question.request(), table);
  }

  /**
   * Runs the script that is applied at every start. It discards no message, and what an earlier
   * start has left is no error.
   */
  public void runAtStart(String script, Consumer<ScriptResult> done) {
    ScriptTranscript transcript =
        new ScriptTranscript("the start-up script", true, memory.charge(script));
    new ScriptRun(commands, scheduler, script, transcript, done).proceed();
  }
}
