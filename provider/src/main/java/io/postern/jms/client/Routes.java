package io.postern.jms.client;

import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.message.Address;
import jakarta.jms.JMSException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the queue manager has said of the destinations that a connection sends to, kept until it
 * says that this is stale. Any thread may read it; changes are made under the monitor.
 */
public final class Routes {
  private static final int MAX_ROUTES = 4096;

  private final Client client;
  private final Map<Address, Route> known = new ConcurrentHashMap<>();
  private final Set<Address> acceptedReplyTos = ConcurrentHashMap.newKeySet();
  private volatile int generation;

  /** One answer, which a producer keeps to spare itself the look-up. */
  public record Route(Address address, Checked checked, int generation) {}

  Routes(Client client) {
    this.client = client;
  }

  /**
   * The route to a destination, from the queue manager if need be.
   *
   * @param last the one that the caller used last
   */
  public Route to(Address address, @Nullable Route last) throws JMSException {
    int now = generation;
    if (last != null && last.generation == now && last.address.equals(address)) {
      return last;
    }
    Route route = known.get(address);
    if (route != null) {
      return route;
    }
    client.temporaries().checkNotDeleted(address);
    ManagerFrame answer =
        client.calls.call(
            request -> new Check(request, address), asked -> remember(address, asked));
    return new Route(address, (Checked) answer, now);
  }

  private void remember(Address address, Request asked) {
    if (asked.answer() instanceof Checked checked) {
      if (known.size() >= MAX_ROUTES) {
        known.clear();
      }
      known.put(address, new Route(address, checked, generation));
    }
  }

  /** Whether a reply-to may need authority that this connection has not yet been seen to have. */
  public boolean doubts(Address replyTo) {
    return !replyTo.isTemporary() && !acceptedReplyTos.contains(replyTo);
  }

  /** A message with this reply-to has been accepted. */
  public void accepted(Address replyTo) {
    if (acceptedReplyTos.size() >= MAX_ROUTES) {
      acceptedReplyTos.clear();
    }
    acceptedReplyTos.add(replyTo);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the monitor's holder writes.
  void forget() {
    known.clear();
    acceptedReplyTos.clear();
    generation++;
  }
}
