package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.Channels;
import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Script;
import io.postern.manager.operator.MessageAdministration;
import io.postern.manager.queue.Queues;
import io.postern.manager.queue.Tracer;
import io.postern.manager.replica.Group;
import io.postern.manager.security.Permissions;
import io.postern.manager.security.Security;
import io.postern.manager.session.Administration;
import io.postern.manager.session.Administration.ScriptResult;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.state.Log;
import io.postern.manager.status.StatusCollector;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import io.postern.transport.memory.MemoryBudget;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs MQSC scripts. Owned by the core's thread. */
public final class Mqsc implements Administration {
  private final Scheduler scheduler;
  private final DisplayTables tables;
  private final StatusDisplays displays;
  private final ScriptMemory memory;
  private final CommandTable commands = new CommandTable();
  private @Nullable Group group;

  /** Begins with the DISPLAY commands. The other families of commands are then added. */
  public Mqsc(
      Scheduler scheduler,
      MemoryBudget budget,
      DisplayTables tables,
      StatusCollector status,
      Tracer tracer) {
    this.scheduler = scheduler;
    this.tables = tables;
    memory = new ScriptMemory(budget);
    displays = new StatusDisplays(scheduler, status, tracer, tables);
    DisplayCommands.addTo(commands, tables);
    displays.addTo(commands);
  }

  /** Adds DEFINE, ALTER, DELETE and CLEAR. */
  public void addObjectCommands(
      Log log,
      Host host,
      Catalog catalog,
      Queues queues,
      XaBranches branches,
      Channels channels,
      Subscriptions subscriptions) {
    commands.screenWith(new ForeignObjects(catalog)::skips);
    StartupPasswords passwords = new StartupPasswords(log);
    new DefineCommands(catalog, channels, host, passwords).addTo(commands);
    new DeleteCommands(catalog, queues, branches, channels, subscriptions, passwords)
        .addTo(commands);
  }

  /** Adds the commands that set or dump authority records and channel rules. */
  public void addSecurityCommands(Host host, Catalog catalog, Security security) {
    new AuthrecCommands(catalog, security.authorityRecords()).addTo(commands);
    new ChlauthCommands(catalog, security.rules(), security.refreshes(), host).addTo(commands);
    new DumpCommands(catalog, security).addTo(commands);
  }

  /** Adds the commands that act on channels, connections and XA branches. */
  public void addOperatorCommands(
      Catalog catalog, Channels channels, XaBranches branches, ServerConnections connections) {
    new ChannelCommands(catalog, channels).addTo(commands);
    new OperatorCommands(catalog, branches, connections).addTo(commands);
  }

  /** Adds the commands that show and act on messages. */
  public void addMessageCommands(MessageAdministration messages) {
    new MessageCommands(messages).addTo(commands);
  }

  /** Adds the commands about the group, which is null for a lone queue manager. */
  public void addReplicaCommands(@Nullable Group replicas, Catalog catalog, Effects effects) {
    group = replicas;
    new ReplicaCommands(replicas, catalog, scheduler, effects).addTo(commands);
  }

  @Override
  public void run(String script, Permissions caller, Consumer<ScriptResult> done) {
    run(script, caller.identity().user(), caller, done);
  }

  /**
   * Runs a script of the program that holds the queue manager, which the log calls {@code user}.
   */
  public void run(String script, String user, Consumer<ScriptResult> done) {
    run(script, user, null, done);
  }

  private void run(
      String script, String user, @Nullable Permissions caller, Consumer<ScriptResult> done) {
    boolean room = memory.hasRoomFor(script);
    ScriptTranscript transcript =
        new ScriptTranscript(user, false, PasswordHasher.ON_DEMAND, memory.charge(script));
    if (room) {
      new ScriptRun(commands, caller, scheduler, new Script(script), transcript, done).proceed();
    } else {
      transcript.fail(
          1, "other scripts hold all the memory for MQSC. Run this one when they have ended");
      done.accept(transcript.result());
    }
  }

  @Override
  public void status(InquireStatus question, Consumer<StatusTable> done) {
    Consumer<Table> answer = table -> done.accept(StatusTables.encode(question.request(), table));
    if (!(new Script("DISPLAY " + question.subject()).next() instanceof Command command)) {
      throw Reason.UNKNOWN_OBJECT_NAME.because("There is no such table of status");
    }
    try {
      switch (command.object()) {
        case "CHSTATUS" -> answer.accept(tables.channelStatus("*"));
        case ReplicaTable.SUBJECT -> answer.accept(ReplicaTable.of(group, "*"));
        default -> displays.find(command, answer);
      }
    } catch (IllegalArgumentException e) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Runs the script that is applied at every start. It discards no message, and what an earlier
   * start has left is no error.
   */
  public void runAtStart(String script, Consumer<ScriptResult> done) {
    runAtStart(script, PasswordHasher.ON_DEMAND, done);
  }

  /** The same, with hashes that may have been prepared. */
  public void runAtStart(String script, PasswordHasher hasher, Consumer<ScriptResult> done) {
    ScriptTranscript transcript =
        new ScriptTranscript("the start-up script", true, hasher, memory.charge(script));
    new ScriptRun(commands, null, scheduler, new Script(script), transcript, done).proceed();
  }
}
