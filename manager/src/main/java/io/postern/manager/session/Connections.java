package io.postern.manager.session;

import io.postern.manager.definition.Definition;
import io.postern.manager.security.Security;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.link.Link;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** Everyone who is connected, and what no two of them may share. Owned by the core's thread. */
public final class Connections {
  private static final int MAX_LINGER_MS = 300_000;

  private final Services services;
  private final Supplier<Administration> administration;
  private final Receipts receipts;
  private final CheckedRoutes checkedRoutes;
  private final ConsumerIndex consumers = new ConsumerIndex();
  private final UUID run = UUID.randomUUID();
  private final Map<UUID, Present> present = new LinkedHashMap<>();
  private final Map<String, Client> byClientId = new HashMap<>();
  private final Map<UUID, Scheduler.Timer> lingering = new HashMap<>();

  private boolean reviewDue;

  private record Present(Client client, Connection connection) {}

  public Connections(Services services, Supplier<Administration> administration) {
    this.services = services;
    this.administration = administration;
    receipts = new Receipts(services.log(), services.scheduler());
    checkedRoutes = new CheckedRoutes(services.poster().capacity(), services.scheduler());
    services.catalog().onChange(changed -> definitionChanged(changed.name()));
    services.catalog().onChange(this::reviewSoon);
  }

  public Link.Listener accept(Link link) {
    return new Connection(this, link);
  }

  public List<ConnectionStatus> status() {
    return present.values().stream()
        .map(one -> one.client().status(one.connection().link().peer()))
        .toList();
  }

  /** Closes a connection on an operator's word, and says whether there was one. */
  public boolean stop(UUID id) {
    Present one = present.get(id);
    if (one != null) {
      one.connection().cutOff(Reason.CONNECTION_BROKEN.because("An operator stopped it"));
    }
    return one != null;
  }

  /** Tells senders to wait for their answers, if this turn has left room short. */
  public void endTurn() {
    checkedRoutes.review();
  }

  CheckedRoutes checkedRoutes() {
    return checkedRoutes;
  }

  ConsumerIndex consumers() {
    return consumers;
  }

  Services services() {
    return services;
  }

  UUID run() {
    return run;
  }

  Receipts receipts() {
    return receipts;
  }

  Administration administration() {
    return administration.get();
  }

  private void definitionChanged(String name) {
    consumers.definitionChanged(name);
    checkedRoutes.invalidateAll();
  }

  /** One review serves all the commands of a turn, so a script is judged by where it ends. */
  private void reviewSoon(Definition changed) {
    if (Security.dependsOn(changed) && !reviewDue && !present.isEmpty()) {
      reviewDue = true;
      services
          .scheduler()
          .soon(
              () -> {
                reviewDue = false;
                List.copyOf(present.values()).forEach(one -> one.connection().review());
              });
    }
  }

  /** Cuts off a client's older link, so that nothing still on its way there can take effect. */
  void fence(Client client) {
    Present older = present.get(client.party().connection());
    if (older != null) {
      if (!older.client().identity().user().equals(client.identity().user())) {
        throw Reason.NOT_AUTHORIZED.because("That connection belongs to another user");
      }
      older.connection().cutOff(Reason.CONNECTION_BROKEN.because("Its client has reconnected"));
    }
  }

  void add(Client client, Connection connection) {
    UUID id = client.party().connection();
    present.put(id, new Present(client, connection));
    Scheduler.Timer timer = lingering.remove(id);
    if (timer != null) {
      timer.cancel();
    }
  }

  void claim(String clientId, Client client) {
    Client holder = byClientId.get(clientId);
    if (holder != null && holder != client) {
      throw Reason.CLIENT_ID_IN_USE.because("Another connection has the client id " + clientId);
    }
    byClientId.remove(client.party().clientId(), client);
    byClientId.put(clientId, client);
  }

  void remove(Client client, boolean orderly) {
    UUID id = client.party().connection();
    present.remove(id);
    byClientId.remove(client.party().clientId(), client);
    checkedRoutes.remove(client);
    client.loseSessions();
    if (!orderly) {
      services.branches().abandon(id);
    }
    int lingerMs = Math.min(client.hello().lingerMs(), MAX_LINGER_MS);
    if (orderly || lingerMs <= 0 || !services.temporaries().hasAny(id)) {
      services.temporaries().deleteAll(id);
    } else {
      lingering.put(id, services.scheduler().after(lingerMs, () -> giveUpOn(id)));
    }
  }

  private void giveUpOn(UUID id) {
    lingering.remove(id);
    services.temporaries().deleteAll(id);
  }
}
