package io.postern.manager.admin;

import io.postern.manager.session.Administration;
import io.postern.manager.session.Connections;
import io.postern.manager.session.Services;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ManagerFrame.Status;
import java.util.List;
import java.util.function.Consumer;

/** Runs MQSC scripts. Owned by the core's thread. */
public final class Mqsc implements Administration {
  private final Scheduler scheduler;
  private final Inventory inventory;
  private final ScriptMemory memory;
  private final Commands commands = new Commands();

  public Mqsc(Services services, Connections connections, Host host) {
    scheduler = services.scheduler();
    memory = new ScriptMemory(services.log().budget());
    StartupPasswords passwords = new StartupPasswords(services.log());
    new Defining(services, host, passwords).addTo(commands);
    new Deleting(services, passwords).addTo(commands);
    inventory = new Inventory(services, connections);
    new Displaying(inventory).addTo(commands);
    new Dumping(services.catalog(), services.security()).addTo(commands);
    new Granting(services).addTo(commands);
    new Screening(services, host).addTo(commands);
    new ChannelControl(services).addTo(commands);
    new Interventions(services, connections).addTo(commands);
  }

  @Override
  public void run(String script, String user, Consumer<Result> done) {
    boolean room = memory.hasRoomFor(script);
    Transcript transcript = new Transcript(user, false, memory.charge(script));
    if (room) {
      new Run(commands, scheduler, script, transcript, done).proceed();
    } else {
      transcript.fail(
          1, "other scripts hold all the memory for MQSC. Run this one when they have ended");
      done.accept(transcript.result());
    }
  }

  @Override
  public Status status(InquireStatus question) {
    Table table =
        switch (question.subject()) {
          case "QSTATUS" -> inventory.queueStatus("*");
          case "CHSTATUS" -> inventory.channelStatus("*");
          case "CONN" -> inventory.connections("*");
          default -> throw Reason.UNKNOWN_OBJECT_NAME.because("There is no such table of status");
        };
    List<String> cells =
        table.rows().stream()
            .flatMap(row -> table.columns().stream().map(column -> row.getOrDefault(column, "")))
            .toList();
    return new Status(question.request(), table.columns(), cells);
  }

  /**
   * Runs the script that is applied at every start. It discards no message, and what an earlier
   * start has left is no error.
   */
  public void runAtStart(String script, Consumer<Result> done) {
    Transcript transcript = new Transcript("the start-up script", true, memory.charge(script));
    new Run(commands, scheduler, script, transcript, done).proceed();
  }
}
