package io.postern.manager.admin;

import io.postern.manager.admin.Table.Layout;
import io.postern.manager.queue.Handle;
import io.postern.manager.status.BranchStatus;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent;
import io.postern.manager.trigger.TriggerStatus;
import java.time.Instant;
import java.util.function.Function;

/** The MQSC keywords of handles, branches in doubt, triggers and the trace. */
final class IncidentTables {
  /** A selector can be far longer, and a table has one for each consumer. */
  private static final int MAX_SELECTOR_LENGTH = 256;

  static final Layout<Handle> QUEUE_HANDLES =
      withUse(
          new Layout<Handle>("QUEUE", Handle::queue)
              .with("TYPE", one -> "HANDLE")
              .with("INPUT", IncidentTables::input)
              .with("OUTPUT", one -> one.access() == Handle.Access.OUTPUT ? "YES" : "NO")
              .with("BROWSE", one -> one.access() == Handle.Access.BROWSE ? "YES" : "NO")
              .with("CONN", one -> one.actor().connection()));

  static final Layout<Handle> CONNECTION_HANDLES =
      withUse(
          new Layout<Handle>("CONN", one -> one.actor().connection())
              .with("TYPE", one -> "HANDLE")
              .with("OBJNAME", Handle::queue)
              .with("OPENOPTS", one -> "MQOO_" + one.access()));

  static final Layout<BranchStatus> BRANCHES =
      withActor(
              new Layout<BranchStatus>("XA", BranchStatus::id)
                  .with("STATE", BranchStatus::state)
                  .with("PREPARED", branch -> Instant.ofEpochMilli(branch.preparedAtMs()))
                  .with("PUTS", BranchStatus::puts)
                  .with("GETS", BranchStatus::gets),
              BranchStatus::owner)
          .with("QUEUES", branch -> String.join(",", branch.queues()))
          .with("MSGIDS", branch -> String.join(",", branch.messageIds()));

  static final Layout<TriggerStatus> TRIGGERS =
      new Layout<TriggerStatus>("QUEUE", TriggerStatus::queue)
          .with("STATUS", TriggerStatus::state)
          .with("PROCESS", TriggerStatus::process)
          .with("INITQ", TriggerStatus::initiationQueue)
          .with("CURDEPTH", TriggerStatus::depth)
          .with("FIRED", TriggerStatus::fired)
          .with("CAUSE", TriggerStatus::cause);

  static final Layout<TraceEvent> TRACE =
      withActor(
              new Layout<TraceEvent>("QUEUE", TraceEvent::queue)
                  .with("EVENT", TraceEvent::kind)
                  .with("TIME", event -> Instant.ofEpochMilli(event.atMs()))
                  .with("MSGID", TraceEvent::messageId)
                  .with("CORRELID", TraceEvent::correlationId),
              TraceEvent::actor)
          .with("CHANNEL", event -> event.actor().channel())
          .with("DETAIL", TraceEvent::detail);

  private IncidentTables() {}

  private static <T> Layout<T> withActor(Layout<T> layout, Function<T, Actor> actor) {
    return layout
        .with("APPLTAG", one -> actor.apply(one).application())
        .with("USERID", one -> actor.apply(one).user())
        .with("CONNAME", one -> actor.apply(one).address());
  }

  private static Layout<Handle> withUse(Layout<Handle> layout) {
    return withActor(layout, Handle::actor)
        .with("APPLTYPE", one -> one.actor().connection().isEmpty() ? "CHINIT" : "USER")
        .with("CHANNEL", one -> one.actor().channel())
        .with("SELECTOR", IncidentTables::selector)
        .with("MSGS", Handle::messages)
        .with("HELD", Handle::held);
  }

  private static String selector(Handle handle) {
    String text = handle.selector();
    return text.length() > MAX_SELECTOR_LENGTH
        ? text.substring(0, MAX_SELECTOR_LENGTH) + "..."
        : text;
  }

  private static String input(Handle handle) {
    return switch (handle.access()) {
      case INPUT_SHARED -> "SHARED";
      case INPUT_EXCLUSIVE -> "EXCL";
      case BROWSE, OUTPUT -> "NO";
    };
  }
}
