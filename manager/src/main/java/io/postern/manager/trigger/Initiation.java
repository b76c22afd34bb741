package io.postern.manager.trigger;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Watcher;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * An initiation queue, with the triggers that it serves and whose each of its messages is.
 *
 * <p>Owned by the core's thread.
 */
final class Initiation implements Watcher {
  private final LocalQueue queue;
  private final Writer writer;
  private final Set<Trigger> triggers = new LinkedHashSet<>();
  private final IntObjectHashMap<Trigger> bySlot = new IntObjectHashMap<>();
  private boolean monitored;

  /** Puts a trigger message, and says whether it could. */
  interface Writer {
    boolean write(TriggerSettings settings, IntConsumer stored);
  }

  Initiation(LocalQueue queue, Writer writer) {
    this.queue = queue;
    this.writer = writer;
    monitored = queue.takers() > 0;
  }

  void add(Trigger trigger) {
    triggers.add(trigger);
  }

  void remove(Trigger trigger) {
    triggers.remove(trigger);
  }

  boolean isDeleted() {
    return queue.isDeleted();
  }

  boolean isMonitored() {
    return monitored;
  }

  boolean put(Trigger trigger) {
    return writer.write(trigger.settings(), slot -> bySlot.put(slot, trigger));
  }

  @Override
  public void removed(int slot) {
    Trigger trigger = bySlot.remove(slot);
    if (triggers.contains(trigger)) {
      trigger.consumed();
    }
  }

  @Override
  public void takersChanged() {
    boolean started = !monitored && queue.takers() > 0;
    monitored = queue.takers() > 0;
    if (started) {
      triggers.forEach(Trigger::monitorStarted);
    }
  }
}
