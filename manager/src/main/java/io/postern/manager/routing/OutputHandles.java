package io.postern.manager.routing;

import io.postern.manager.queue.Handle;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.QueueSender;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trace.Actor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The queues and topics that one session or receiver channel has sent to. The protocol has no
 * producers, so a handle lasts from the first send until its owner ends, or until so many other
 * destinations have been used since.
 *
 * <p>Owned by the core's thread.
 */
public final class OutputHandles {
  private static final int MAX_HANDLES = 32;
  private static final int HANDLE_BYTES = 200;

  private final Subscriptions subscriptions;
  private final Actor owner;
  private final BooleanSupplier hasUncommittedSends;
  private final LongPredicate tryCharge;
  private final LongConsumer release;

  /** By local queue or topic string. The least recently used is first. */
  private final Map<Object, Output> open = new LinkedHashMap<>(2, 0.75f, true);

  private @Nullable Output last;

  private final class Output implements QueueSender {
    final @Nullable LocalQueue queue;
    final String name;
    long sent;

    Output(Route route) {
      queue = route.queue();
      name = queue != null ? queue.name() : route.target().name();
    }

    Object key() {
      return queue != null ? queue : name;
    }

    long bytes() {
      return HANDLE_BYTES + (queue != null ? 0 : 2L * name.length());
    }

    @Override
    public Handle handle() {
      return new Handle(
          name, owner, Handle.Access.OUTPUT, "", sent, 0, hasUncommittedSends.getAsBoolean());
    }

    @Override
    public void queueDeleted() {
      close(this);
    }
  }

  OutputHandles(
      Subscriptions subscriptions,
      Actor owner,
      BooleanSupplier hasUncommittedSends,
      LongPredicate tryCharge,
      LongConsumer release) {
    this.subscriptions = subscriptions;
    this.owner = owner;
    this.hasUncommittedSends = hasUncommittedSends;
    this.tryCharge = tryCharge;
    this.release = release;
  }

  /** Counts a send. It never refuses one: with no room for a handle, the sender is not shown. */
  public void sent(Route route) {
    if (last == null || !last.key().equals(keyOf(route))) {
      last = handleFor(route, true);
    }
    if (last != null) {
      last.sent++;
    }
  }

  /** Counts a send's copies. They displace no handle, since one send may have thousands. */
  public void copied(RoutedMessage routed) {
    for (int i = 0; i < routed.copies().size(); i++) {
      Output output = handleFor(routed.copies().get(i).route(), false);
      if (output != null) {
        output.sent++;
      }
    }
  }

  private static Object keyOf(Route route) {
    LocalQueue queue = route.queue();
    return queue != null ? queue : route.target().name();
  }

  private @Nullable Output handleFor(Route route, boolean displaces) {
    Output output = open.get(keyOf(route));
    if (output != null) {
      return output;
    }
    if (open.size() == MAX_HANDLES && displaces) {
      close(open.values().iterator().next());
    }
    return open.size() < MAX_HANDLES ? add(new Output(route)) : null;
  }

  private @Nullable Output add(Output output) {
    if (!tryCharge.test(output.bytes())) {
      return null;
    }
    open.put(output.key(), output);
    if (output.queue != null) {
      output.queue.addSender(output);
    } else {
      subscriptions.addPublisher(output);
    }
    return output;
  }

  private void close(Output output) {
    open.remove(output.key());
    if (output.queue != null) {
      output.queue.removeSender(output);
    } else {
      subscriptions.removePublisher(output);
    }
    release.accept(output.bytes());
    last = null;
  }

  public void closeAll() {
    List.copyOf(open.values()).forEach(this::close);
  }
}
