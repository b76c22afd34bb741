package io.postern.jms.client;

import io.netty.util.collection.IntObjectHashMap;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * The consumers attached on the current transport, by consumer id. Frames for an unknown id are
 * dropped. The connection's lock guards it.
 */
final class AttachedConsumers {
  private final IntObjectHashMap<ClientConsumer> attached = new IntObjectHashMap<>();

  void add(ClientConsumer consumer) {
    attached.put(consumer.number(), consumer);
    PrefetchWindow.countConsumers(1);
  }

  void remove(ClientConsumer consumer) {
    if (attached.remove(consumer.number()) != null) {
      PrefetchWindow.countConsumers(-1);
    }
  }

  void clear() {
    PrefetchWindow.countConsumers(-attached.size());
    attached.clear();
  }

  @Nullable ClientConsumer find(int consumerId) {
    return attached.get(consumerId);
  }

  void arrived(Deliver delivery) {
    ClientConsumer consumer = find(delivery.consumer());
    if (consumer != null) {
      consumer.arrived(delivery);
    }
  }

  void skipped(SkippedDelivery delivery) {
    ClientConsumer consumer = find(delivery.position().consumer());
    if (consumer != null) {
      consumer.skipped(delivery);
    }
  }

  void ended(ConsumerEnded ended) {
    ClientConsumer consumer = find(ended.consumer());
    if (consumer != null) {
      consumer.ended(ended.reason().because(ended.text()));
    }
  }

  void inhibited(Inhibited inhibited) {
    ClientConsumer consumer = find(inhibited.consumer());
    if (consumer != null) {
      consumer.inhibit(inhibited.text());
    }
  }

  /** Releases the messages prefetched from a queue, so that a browser sees them. */
  void releaseFrom(Address queue) {
    for (ClientConsumer consumer : attached.values()) {
      if (consumer.mayStarveOthers() && consumer.source.address().equals(queue)) {
        consumer.release();
      }
    }
  }
}
