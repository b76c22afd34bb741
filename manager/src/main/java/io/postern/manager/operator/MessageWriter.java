package io.postern.manager.operator;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.routing.Router;
import io.postern.manager.state.Log;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;

/**
 * Puts messages for an operator, under the limits and the back-pressure of a client's send. It
 * creates no queue.
 *
 * <p>Owned by the core's thread.
 */
public final class MessageWriter {
  private final Log log;
  private final Scheduler scheduler;
  private final Queues queues;
  private final NameResolver resolver;
  private final Router router;
  private final Subscriptions subscriptions;

  public MessageWriter(
      Log log,
      Scheduler scheduler,
      Queues queues,
      NameResolver resolver,
      Router router,
      Subscriptions subscriptions) {
    this.log = log;
    this.scheduler = scheduler;
    this.queues = queues;
    this.resolver = resolver;
    this.router = router;
    this.subscriptions = subscriptions;
  }

  Route routeTo(Address target) {
    return resolver.forForwarding(target);
  }

  Capacity capacity() {
    return router.capacity();
  }

  MessageId newMessageId() {
    return router.newMessageId();
  }

  /** Refuses a message that its target would not take now. */
  RoutedMessage prepare(Envelope message, Address target) {
    return router.prepare(message, routeTo(target), ClientIdentity.NONE);
  }

  /** Whether it is a publication that no subscription selects, which a put would discard. */
  boolean wouldReachNobody(RoutedMessage routed) {
    Route route = routed.route();
    return route.queue() == null
        && routed.copies().isEmpty()
        && !subscriptions.anySelects(route.target().name(), routed.message());
  }

  /**
   * Runs a put once its message is staged or the disk has been reclaimed, if it needs either.
   *
   * @return true if it has run. Otherwise it runs later, and {@code resume} follows.
   */
  boolean whenReady(Envelope message, Address target, Runnable put, Runnable resume) {
    boolean stages = queues.cache().needsStaging(message) && isStoredAsItIs(message, target);
    if (!stages && !queues.cache().mustWaitForDisk(message)) {
      put.run();
      return true;
    }
    long bytes = MemoryBudget.heapBytesOf(message.size());
    MemoryUse use = log.budget().useFor(MemoryUse.INBOUND, bytes);
    log.budget().charge(use, bytes);
    Runnable later =
        () -> {
          log.budget().charge(use, -bytes);
          put.run();
          scheduler.soon(resume);
        };
    if (stages) {
      queues.staging().stage(message, later);
    } else {
      queues.staging().diskWaiters().await(message.size(), later);
    }
    return false;
  }

  private boolean isStoredAsItIs(Envelope message, Address target) {
    try {
      return prepare(message, target).message().equals(message);
    } catch (Refusal refusedByThePut) {
      return false;
    }
  }

  /**
   * Stores a message that has room.
   *
   * @param inSameBatch writes what must survive a crash with the message, or not at all
   */
  void put(RoutedMessage routed, Runnable inSameBatch) {
    IntArrayList stored = new IntArrayList(1);
    router.put(routed, stored::add);
    inSameBatch.run();
    queues.enqueueAfter(log.last(), stored);
  }
}
