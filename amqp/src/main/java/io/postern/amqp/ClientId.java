package io.postern.amqp;

import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.net.AdaptedSocket;
import java.util.ArrayDeque;

/**
 * A connection's container id, as the client id that names its subscriptions. It is claimed only
 * when it is needed, because many clients give all their connections the same one. Owned by the
 * socket's event loop.
 */
final class ClientId {
  private final AdaptedSocket socket;
  private final CoreClient core;
  private final String containerId;

  /** The first is waiting for the core. They take turns, since each may want the other id. */
  private final ArrayDeque<Use> uses = new ArrayDeque<>(1);

  private record Use(String id, CoreClient.Answer then) {}

  ClientId(AdaptedSocket socket, CoreClient core, String containerId) {
    this.socket = socket;
    this.core = core;
    this.containerId = containerId;
  }

  /** Holds the id, or for a global subscription none, while {@code then} makes its request. */
  void use(boolean global, CoreClient.Answer then) {
    uses.add(new Use(global ? "" : containerId, then));
    if (uses.size() == 1) {
      claimForFirst();
    }
  }

  /** Whether input must wait, so that uses do not come faster than they are served. */
  boolean isClaiming() {
    return !uses.isEmpty();
  }

  private void claimForFirst() {
    Use first = uses.element();
    core.ask(
        request -> new ClaimClientId(request, first.id()),
        refusal -> {
          first.then().answered(refusal);
          uses.remove();
          if (uses.isEmpty()) {
            socket.resumeInput();
          } else {
            claimForFirst();
          }
        });
  }
}
