package io.postern.manager.session;

import io.postern.manager.definition.Definition;
import io.postern.manager.security.Security;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.net.Transport;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** All connected clients, by connection id and by client id. Owned by the core's thread. */
public final class ServerConnections {
  private static final int MAX_LINGER_MS = 300_000;

  private final Services services;
  private final Supplier<Administration> administration;
  private final DeduplicationState deduplication;
  private final AsyncSendGrants asyncGrants;
  private final ConsumerIndex consumers = new ConsumerIndex();
  private final UUID bootId = UUID.randomUUID();
  private final Map<UUID, Connected> connected = new LinkedHashMap<>();
  private final Map<String, ServerClient> byClientId = new HashMap<>();
  private final Map<UUID, Scheduler.Timer> lingering = new HashMap<>();

  private boolean recheckDue;

  private record Connected(ServerClient client, ServerConnection connection) {}

  public ServerConnections(Services services, Supplier<Administration> administration) {
    this.services = services;
    this.administration = administration;
    deduplication = new DeduplicationState(services.log(), services.scheduler());
    asyncGrants = new AsyncSendGrants(services.router().capacity(), services.scheduler());
    services.catalog().onChange(changed -> definitionChanged(changed.name()));
    services.catalog().onChange(this::recheckSoon);
  }

  public Transport.Listener accept(Transport transport) {
    return new ServerConnection(this, transport);
  }

  public List<ConnectionStatus> status() {
    return connected.values().stream()
        .map(one -> one.client().status(one.connection().transport().peer()))
        .toList();
  }

  /** Closes a connection for STOP CONN, and says whether it existed. */
  public boolean stop(UUID id) {
    Connected one = connected.get(id);
    if (one != null) {
      one.connection().disconnect(Reason.CONNECTION_BROKEN.because("An operator stopped it"));
    }
    return one != null;
  }

  /** Revokes grants for asynchronous sends, if this turn has left room short. */
  public void endTurn() {
    asyncGrants.revokeIfShort();
  }

  AsyncSendGrants asyncGrants() {
    return asyncGrants;
  }

  ConsumerIndex consumers() {
    return consumers;
  }

  Services services() {
    return services;
  }

  UUID bootId() {
    return bootId;
  }

  DeduplicationState deduplication() {
    return deduplication;
  }

  Administration administration() {
    return administration.get();
  }

  private void definitionChanged(String name) {
    consumers.definitionChanged(name);
    asyncGrants.invalidateAll();
  }

  /**
   * One recheck covers all the commands of a turn, so states within that part of a script close no
   * connection.
   */
  private void recheckSoon(Definition changed) {
    if (Security.dependsOn(changed) && !recheckDue && !connected.isEmpty()) {
      recheckDue = true;
      services
          .scheduler()
          .soon(
              () -> {
                recheckDue = false;
                List.copyOf(connected.values()).forEach(one -> one.connection().recheckAuthority());
              });
    }
  }

  /** Closes a client's older transport, so that no frame still in flight on it takes effect. */
  void fence(ServerClient client) {
    Connected older = connected.get(client.clientIdentity().connection());
    if (older != null) {
      if (!older.client().identity().user().equals(client.identity().user())) {
        throw Reason.NOT_AUTHORIZED.because("That connection belongs to another user");
      }
      older.connection().disconnect(Reason.CONNECTION_BROKEN.because("Its client has reconnected"));
    }
  }

  void add(ServerClient client, ServerConnection connection) {
    UUID id = client.clientIdentity().connection();
    connected.put(id, new Connected(client, connection));
    Scheduler.Timer timer = lingering.remove(id);
    if (timer != null) {
      timer.cancel();
    }
  }

  void claimClientId(String clientId, ServerClient client) {
    ServerClient holder = byClientId.get(clientId);
    if (holder != null && holder != client) {
      throw Reason.CLIENT_ID_IN_USE.because("Another connection has the client id " + clientId);
    }
    byClientId.remove(client.clientIdentity().clientId(), client);
    byClientId.put(clientId, client);
  }

  void remove(ServerClient client, boolean orderly) {
    UUID id = client.clientIdentity().connection();
    connected.remove(id);
    byClientId.remove(client.clientIdentity().clientId(), client);
    asyncGrants.remove(client);
    client.abandonSessions();
    if (!orderly) {
      services.branches().abandon(id);
    }
    int lingerMs = Math.min(client.hello().lingerMs(), MAX_LINGER_MS);
    if (orderly || lingerMs <= 0 || !services.temporaries().hasAny(id)) {
      services.temporaries().deleteAll(id);
    } else {
      lingering.put(id, services.scheduler().after(lingerMs, () -> endLinger(id)));
    }
  }

  private void endLinger(UUID id) {
    lingering.remove(id);
    services.temporaries().deleteAll(id);
  }
}
