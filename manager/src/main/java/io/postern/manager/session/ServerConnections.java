package io.postern.manager.session;

import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.definition.Definition;
import io.postern.manager.security.Security;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** All connected clients, by connection id and by client id. Owned by the core's thread. */
public final class ServerConnections {
  private static final int MAX_LINGER_MS = 300_000;

  private final Scheduler scheduler;
  private final TemporaryCatalog temporaries;
  private final XaBranches branches;
  private final AsyncSendGrants asyncGrants;
  private final Map<UUID, ServerClient> connected = new LinkedHashMap<>();
  private final Map<String, ServerClient> byClientId = new HashMap<>();
  private final Map<UUID, Scheduler.Timer> lingering = new HashMap<>();

  private boolean recheckDue;

  public ServerConnections(
      Scheduler scheduler,
      TemporaryCatalog temporaries,
      XaBranches branches,
      AsyncSendGrants asyncGrants) {
    this.scheduler = scheduler;
    this.temporaries = temporaries;
    this.branches = branches;
    this.asyncGrants = asyncGrants;
  }

  public List<ConnectionStatus> status() {
    return connected.values().stream().map(ServerClient::status).toList();
  }

  public void announceGroup() {
    connected.values().forEach(one -> one.connection().announceGroup(one.hello()));
  }

  /** Closes a connection for STOP CONN, and says whether it existed. */
  public boolean stop(UUID id) {
    ServerClient one = connected.get(id);
    if (one != null) {
      one.disconnect(Reason.CONNECTION_BROKEN.because("An operator stopped it"));
    }
    return one != null;
  }

  /**
   * One recheck covers all the commands of a turn, so states within that part of a script close no
   * connection.
   */
  public void recheckSoon(Definition changed) {
    if (Security.dependsOn(changed) && !recheckDue && !connected.isEmpty()) {
      recheckDue = true;
      scheduler.soon(
          () -> {
            recheckDue = false;
            List.copyOf(connected.values()).forEach(one -> one.connection().recheckAuthority());
          });
    }
  }

  /** Closes a client's older transport, so that no frame still in flight on it takes effect. */
  void fence(ServerClient client) {
    ServerClient older = connected.get(client.id());
    if (older != null) {
      if (!older.user().equals(client.user())) {
        throw Reason.NOT_AUTHORIZED.because("That connection belongs to another user");
      }
      older.disconnect(Reason.CONNECTION_BROKEN.because("Its client has reconnected"));
    }
  }

  void add(ServerClient client) {
    UUID id = client.id();
    connected.put(id, client);
    Scheduler.Timer timer = lingering.remove(id);
    if (timer != null) {
      timer.cancel();
    }
  }

  void claimClientId(String clientId, ServerClient client) {
    ServerClient holder = byClientId.get(clientId);
    if (holder != null && holder != client) {
      throw Reason.CLIENT_ID_IN_USE.because(
          "Another connection has the client id %s: %s".formatted(clientId, holder.actor()));
    }
    String previous = client.clientIdentity().clientId();
    client.setClientId(clientId);
    byClientId.remove(previous, client);
    if (!clientId.isEmpty()) {
      byClientId.put(clientId, client);
    }
  }

  void remove(ServerClient client, boolean orderly) {
    UUID id = client.id();
    connected.remove(id);
    byClientId.remove(client.clientIdentity().clientId(), client);
    asyncGrants.remove(client);
    client.abandonSessions();
    client.messageRequests().end();
    if (!orderly) {
      branches.abandon(id);
    }
    int lingerMs = Math.min(client.hello().lingerMs(), MAX_LINGER_MS);
    if (orderly || lingerMs <= 0 || !temporaries.hasAny(id)) {
      temporaries.deleteAll(id);
    } else {
      lingering.put(id, scheduler.after(lingerMs, () -> endLinger(id)));
    }
  }

  private void endLinger(UUID id) {
    lingering.remove(id);
    temporaries.deleteAll(id);
  }
}
