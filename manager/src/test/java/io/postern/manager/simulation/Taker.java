package io.postern.manager.simulation;

import io.postern.manager.queue.DeliveryOutcome;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.QueueReader;
import io.postern.manager.queue.Queues;
import io.postern.manager.trace.Actor;
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A consumer that sits directly on a queue, and counts how often the queue attends to it. */
final class Taker extends QueueReader {
  /** The numbers of the messages that it has been given. */
  final List<Integer> received = new ArrayList<>();

  /** The slots that it has not settled. */
  final List<Integer> held = new ArrayList<>();

  Consumer<Envelope> onDelivery = message -> {};
  int credit;
  int timesAsked;
  int timesCaughtUp;
  boolean hasRoom = true;

  private final Node node;
  private final Queues queues;
  private final LocalQueue queue;

  Taker(Node node, String queue, String selector) {
    super(MessageFilter.parse(selector), ReadMode.CONSUME);
    this.node = node;
    queues = node.core().queues();
    this.queue = node.core().catalog().localQueue(queue);
    this.queue.attach(this);
    node.stir();
  }

  /** Sets how many more messages it wants. */
  Taker want(int messages) {
    credit = messages;
    queue.wake(this);
    node.stir();
    return this;
  }

  boolean accepts(Envelope message) {
    return filter.accepts(message);
  }

  void acknowledge() {
    held.forEach(queues::remove);
    held.clear();
    node.stir();
  }

  void giveBack(DeliveryOutcome outcome) {
    held.forEach(slot -> queues.requeue(slot, outcome, Actor.MANAGER));
    held.clear();
    node.stir();
  }

  void close() {
    queue.detach(this);
    node.stir();
  }

  @Override
  protected boolean wantsMore() {
    timesAsked++;
    return credit > 0;
  }

  @Override
  protected boolean hasRoomFor(int slot) {
    return hasRoom;
  }

  @Override
  protected void deliver(int slot, Envelope message) {
    credit--;
    onDelivery.accept(message);
    queues.markDelivered(slot);
    held.add(slot);
    received.add(Draft.numberOf(message));
  }

  @Override
  protected void caughtUp() {
    timesCaughtUp++;
  }

  @Override
  protected void ended(Refusal why) {
    credit = 0;
  }

  /** Puts a message straight on its queue, and lets nothing run. */
  static void put(Node node, Draft draft) {
    Queues queues = node.core().queues();
    LocalQueue queue = node.core().catalog().localQueue(draft.to.name());
    queues.store(draft.encode(), List.of(queue), queues::enqueue);
    node.stir();
  }
}
