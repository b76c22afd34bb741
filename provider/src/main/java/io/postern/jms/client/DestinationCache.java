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
 * Caches the queue manager's checks of the destinations that a connection sends to, until the queue
 * manager invalidates them. Any thread may read it; changes are made under the lock.
 */
public final class DestinationCache {
  private static final int MAX_ENTRIES = 4096;

  private final ClientConnection client;
  private final Map<Address, CachedDestination> known = new ConcurrentHashMap<>();
  private final Set<Address> acceptedReplyTos = ConcurrentHashMap.newKeySet();
  private volatile int generation;

  /** A cache entry. A producer keeps its latest, to skip the look-up. */
  public record CachedDestination(Address address, Checked checked, int generation) {}

  DestinationCache(ClientConnection client) {
    this.client = client;
  }

  /**
   * Returns the entry for a destination, and asks the queue manager on a miss.
   *
   * @param last the entry that the caller used last
   */
  public CachedDestination lookUp(Address address, @Nullable CachedDestination last)
      throws JMSException {
    int now = generation;
    if (last != null && last.generation == now && last.address.equals(address)) {
      return last;
    }
    CachedDestination cached = known.get(address);
    if (cached != null) {
      return cached;
    }
    client.temporaries().checkNotDeleted(address);
    ManagerFrame answer =
        client.calls.call(
            request -> new Check(request, address), answered -> remember(address, answered));
    return new CachedDestination(address, (Checked) answer, now);
  }

  private void remember(Address address, PendingRequest answered) {
    if (answered.answer() instanceof Checked checked) {
      if (known.size() >= MAX_ENTRIES) {
        known.clear();
      }
      known.put(address, new CachedDestination(address, checked, generation));
    }
  }

  /** Whether this connection's authority to use a reply-to has yet to be confirmed. */
  public boolean needsAuthorityCheck(Address replyTo) {
    return !replyTo.isTemporary() && !acceptedReplyTos.contains(replyTo);
  }

  /** A message with this reply-to has been accepted. */
  public void accepted(Address replyTo) {
    if (acceptedReplyTos.size() >= MAX_ENTRIES) {
      acceptedReplyTos.clear();
    }
    acceptedReplyTos.add(replyTo);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the lock's holder writes.
  void invalidate() {
    known.clear();
    acceptedReplyTos.clear();
    generation++;
  }
}
