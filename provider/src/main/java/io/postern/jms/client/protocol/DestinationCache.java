package io.postern.jms.client.protocol;

import io.postern.transport.BoundedCache;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.message.Address;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Caches the queue manager's checks of the destinations that a connection sends to, until the queue
 * manager invalidates them. Its public methods may be called at any time.
 */
public final class DestinationCache {
  private static final int MAX_ENTRIES = 4096;

  private final Outbound outbound;
  private final BoundedCache<Address, CachedDestination> known = new BoundedCache<>(MAX_ENTRIES);
  private final BoundedCache<Address, Boolean> acceptedReplyTos = new BoundedCache<>(MAX_ENTRIES);
  private final AtomicInteger generation = new AtomicInteger();

  /** A cache entry. A producer keeps its latest, to skip the look-up. */
  public record CachedDestination(Address address, Checked checked, int generation) {}

  DestinationCache(Outbound outbound) {
    this.outbound = outbound;
  }

  /**
   * Returns the entry for a destination.
   *
   * @param last the entry that the caller used last
   * @param onMiss runs the command that asks the queue manager, and returns the answer
   */
  public CachedDestination lookUp(
      Address address,
      @Nullable CachedDestination last,
      BiFunction<Address, ClientCommand, ManagerFrame> onMiss) {
    int now = generation.get();
    if (last != null && last.generation == now && last.address.equals(address)) {
      return last;
    }
    CachedDestination cached = known.get(address);
    if (cached != null) {
      return cached;
    }
    ClientCommand check =
        new ClientCommand(null, ClientCommand.IfLost.REPEAT, () -> check(address));
    return new CachedDestination(address, (Checked) onMiss.apply(address, check), now);
  }

  private Request check(Address address) {
    Consumer<Checked> keep =
        checked -> known.put(address, new CachedDestination(address, checked, generation.get()));
    return outbound.ask(request -> new Check(request, address)).on(Checked.class, keep);
  }

  /** Whether this connection's authority to use a reply-to has yet to be confirmed. */
  public boolean needsAuthorityCheck(Address replyTo) {
    return !replyTo.isTemporary() && acceptedReplyTos.get(replyTo) == null;
  }

  /** A message with this reply-to has been accepted. */
  public void accepted(Address replyTo) {
    acceptedReplyTos.put(replyTo, true);
  }

  void invalidate() {
    known.clear();
    acceptedReplyTos.clear();
    generation.incrementAndGet();
  }
}
