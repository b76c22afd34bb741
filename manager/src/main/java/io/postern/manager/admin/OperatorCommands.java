package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import io.postern.transport.Reason;
import java.util.Collection;
import java.util.function.Consumer;
import java.util.function.Function;

/** PING QMGR, STOP CONN and RESOLVE XA. Owned by the core's thread. */
record OperatorCommands(Catalog catalog, XaBranches branches, ServerConnections connections) {

  void addTo(CommandTable commands) {
    commands.add(Verb.PING, "QMGR", "", "Tests the way to this queue manager.", this::ping);
    commands.add(
        Verb.STOP,
        "CONN",
        "(id)",
        "Closes a connection. Its client may reconnect.",
        byOperatorOnly(this::stopConnection));
    commands.add(
        Verb.RESOLVE,
        "XA",
        "(id) ACTION(COMMIT|BACKOUT|FORGET)",
        "Completes a prepared branch without its transaction manager.",
        byOperatorOnly(this::resolveBranch));
  }

  /** Wraps a one-off repair, which could lose or repeat messages if every start ran it. */
  static Consumer<CommandRequest> byOperatorOnly(Consumer<CommandRequest> handler) {
    return request -> {
      if (request.isAtStart()) {
        request.warn(request.title() + " is skipped at start-up. Run it with postern mqsc");
      } else {
        handler.accept(request);
      }
    };
  }

  private void ping(CommandRequest request) {
    request.allow();
    request.print(catalog.manager().label() + " is running.");
  }

  private void stopConnection(CommandRequest request) {
    request.allow();
    connections.stop(named(request, connections.status(), DisplayTables::id).id());
    request.changed(request.label() + " stopped");
  }

  private void resolveBranch(CommandRequest request) {
    request.allow("ACTION");
    String action = request.choice("ACTION", "", "COMMIT", "BACKOUT", "FORGET");
    PreparedBranch branch = named(request, branches.inDoubt(), PreparedBranch::name);
    boolean prepared = branch.state() == PreparedBranch.BranchState.PREPARED;
    if (prepared == action.equals("FORGET")) {
      throw new IllegalArgumentException(
          "%s has STATE(%s), so it takes only %s"
              .formatted(
                  request.label(),
                  branch.state(),
                  prepared ? "ACTION(COMMIT) or ACTION(BACKOUT)" : "ACTION(FORGET)"));
    }
    if (prepared) {
      branches.decideHeuristically(branch, action.equals("COMMIT"), request.transcript().user());
    } else {
      branches.forget(branch.id());
    }
    request.changed(request.label() + " resolved with ACTION(" + action + ")");
  }

  private static <T> T named(CommandRequest request, Collection<T> all, Function<T, String> id) {
    String name = request.name();
    for (T one : all) {
      if (id.apply(one).equalsIgnoreCase(name)) {
        return one;
      }
    }
    throw Reason.UNKNOWN_OBJECT_NAME.because(
        "%s does not exist. DISPLAY %s(*) lists those that do"
            .formatted(request.label(), request.command().object()));
  }
}
