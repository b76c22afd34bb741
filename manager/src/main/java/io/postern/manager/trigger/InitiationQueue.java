package io.postern.manager.trigger;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.QueueListener;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An initiation queue, with the triggers that use it and the trigger that wrote each of its
 * messages.
 *
 * <p>Owned by the core's thread.
 */
final class InitiationQueue implements QueueListener {
  private final LocalQueue queue;
  private final Writer writer;
  private final Set<QueueTrigger> triggers = new LinkedHashSet<>();
  private final IntObjectHashMap<QueueTrigger> bySlot = new IntObjectHashMap<>();
  private boolean monitored;
  private @Nullable Set<MessageFilter> monitorFilters;

  /** Puts a trigger message, and says whether it could. */
  interface Writer {
    boolean write(TriggerSettings settings, IntConsumer stored);
  }

  InitiationQueue(LocalQueue queue, Writer writer) {
    this.queue = queue;
    this.writer = writer;
    monitored = queue.consumerCount() > 0;
  }

  void add(QueueTrigger trigger) {
    triggers.add(trigger);
  }

  void remove(QueueTrigger trigger) {
    triggers.remove(trigger);
  }

  boolean isDeleted() {
    return queue.isDeleted();
  }

  boolean isMonitored() {
    return monitored;
  }

  /** The selectors by which its monitors choose their processes. */
  Set<MessageFilter> monitorFilters() {
    if (monitorFilters == null) {
      monitorFilters = queue.consumerFilters();
    }
    return monitorFilters;
  }

  boolean put(QueueTrigger trigger) {
    return writer.write(trigger.settings(), slot -> bySlot.put(slot, trigger));
  }

  @Override
  public void removed(int slot) {
    QueueTrigger trigger = bySlot.remove(slot);
    if (triggers.contains(trigger)) {
      trigger.consumed();
    }
  }

  @Override
  public void consumersChanged() {
    monitorFilters = null;
    boolean started = !monitored && queue.consumerCount() > 0;
    monitored = queue.consumerCount() > 0;
    if (started) {
      triggers.forEach(QueueTrigger::monitorStarted);
    }
  }
}
