package io.postern.jms.client;

import io.netty.util.collection.IntObjectHashMap;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * The consumers that are attached on a connection's present link, by their numbers. Frames for one
 * that has gone are dropped. The connection's monitor guards it.
 */
final class Inboxes {
  private final IntObjectHashMap<Inbox> attached = new IntObjectHashMap<>();

  void add(Inbox inbox) {
    attached.put(inbox.number(), inbox);
    Prefetch.countConsumers(1);
  }

  void remove(Inbox inbox) {
    if (attached.remove(inbox.number()) != null) {
      Prefetch.countConsumers(-1);
    }
  }

  void clear() {
    Prefetch.countConsumers(-attached.size());
    attached.clear();
  }

  @Nullable Inbox find(int consumer) {
    return attached.get(consumer);
  }

  void arrived(Deliver delivery) {
    Inbox inbox = find(delivery.consumer());
    if (inbox != null) {
      inbox.arrived(delivery);
    }
  }

  void skipped(SkippedDelivery delivery) {
    Inbox inbox = find(delivery.mark().consumer());
    if (inbox != null) {
      inbox.skipped(delivery);
    }
  }

  void ended(ConsumerEnded ended) {
    Inbox inbox = find(ended.consumer());
    if (inbox != null) {
      inbox.ended(ended.reason().because(ended.text()));
    }
  }

  void inhibited(Inhibited inhibited) {
    Inbox inbox = find(inhibited.consumer());
    if (inbox != null) {
      inbox.inhibit(inhibited.text());
    }
  }

  /** Gives back what has merely been prefetched from a queue, so that a browser sees it. */
  void recallFrom(Address queue) {
    for (Inbox inbox : attached.values()) {
      if (inbox.mayHoard() && inbox.source.address().equals(queue)) {
        inbox.recall();
      }
    }
  }
}
