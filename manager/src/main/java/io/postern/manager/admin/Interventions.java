package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.session.ConnectionStatus;
import io.postern.manager.session.Connections;
import io.postern.manager.session.Services;
import io.postern.manager.transaction.Branches;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.function.Consumer;

/** PING QMGR, STOP CONN and RESOLVE XA. Owned by the core's thread. */
final class Interventions {
  private final Catalog catalog;
  private final Branches branches;
  private final Connections connections;

  Interventions(Services services, Connections connections) {
    catalog = services.catalog();
    branches = services.branches();
    this.connections = connections;
  }

  void addTo(Commands commands) {
    commands.add(Verb.PING, "QMGR", this::ping);
    commands.add(Verb.STOP, "CONN", byOperatorOnly(this::stopConnection));
    commands.add(Verb.RESOLVE, "XA", byOperatorOnly(this::resolveBranch));
  }

  /** Marks a remedy for one occasion, which could lose or repeat messages if every start ran it. */
  static Consumer<Request> byOperatorOnly(Consumer<Request> handler) {
    return request -> {
      if (request.isAtStart()) {
        request.warn(request.title() + " is skipped at start-up. Run it with postern mqsc");
      } else {
        handler.accept(request);
      }
    };
  }

  private void ping(Request request) {
    request.allow();
    request.say(catalog.manager().label() + " is running.");
  }

  private void stopConnection(Request request) {
    request.allow();
    String id = request.name();
    ConnectionStatus found =
        connections.status().stream()
            .filter(connection -> Inventory.id(connection).equalsIgnoreCase(id))
            .findAny()
            .orElseThrow(() -> notListed(request));
    connections.stop(found.id());
    request.changed(request.label() + " stopped");
  }

  private void resolveBranch(Request request) {
    request.allow("ACTION");
    String action = request.choice("ACTION", "", "COMMIT", "BACKOUT", "FORGET");
    String id = request.name();
    PreparedBranch branch =
        branches.inDoubt().stream()
            .filter(one -> Inventory.id(one).equalsIgnoreCase(id))
            .findAny()
            .orElseThrow(() -> notListed(request));
    boolean prepared = branch.state() == PreparedBranch.State.PREPARED;
    if (prepared == action.equals("FORGET")) {
      throw new IllegalArgumentException(
          "%s has STATE(%s), so it takes only %s"
              .formatted(
                  request.label(),
                  branch.state(),
                  prepared ? "ACTION(COMMIT) or ACTION(BACKOUT)" : "ACTION(FORGET)"));
    }
    if (prepared) {
      branches.decideHeuristically(branch, action.equals("COMMIT"));
    } else {
      branches.forget(branch.id());
    }
    request.changed(request.label() + " resolved with ACTION(" + action + ")");
  }

  private static Refusal notListed(Request request) {
    return Reason.UNKNOWN_OBJECT_NAME.because(
        "%s does not exist. DISPLAY %s(*) lists those that do"
            .formatted(request.label(), request.command().object()));
  }
}
