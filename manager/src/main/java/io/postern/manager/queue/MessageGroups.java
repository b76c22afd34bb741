package io.postern.manager.queue;

import com.carrotsearch.hppc.IntHashSet;
import io.postern.manager.state.Slots;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Pins each message group of one queue to one reader. A group moves to another only when none of
 * its messages is in flight, so they are never processed concurrently or out of order. The maps are
 * trees because a hash table never gives memory back.
 *
 * <p>Owned by the core's thread.
 */
final class MessageGroups {
  /** The heap of a pin with its entries in three collections, beside the text of its name. */
  private static final int PIN_BYTES = 240;

  private static final int IN_FLIGHT_BYTES = 56;
  private static final int SKIPPED_SET_BYTES = 120;
  private static final int SKIPPED_BYTES = 16;

  /** Past this many skipped messages, unpinning rewinds every cursor instead of revisiting each. */
  private static final int MAX_SKIPPED = 4096;

  private final LocalQueue queue;
  private final Slots slots;
  private final IdlePins idlePins;
  private final MemoryAccount inFlightMemory;
  private final MemoryAccount skippedMemory;
  private final Map<String, Pin> pins = new TreeMap<>();

  /** The pin of each message that is in flight. */
  private final Map<Integer, Pin> inFlight = new TreeMap<>();

  /** The assignment of one message group to a reader. */
  final class Pin {
    private final String group;

    /** Null once that reader has left. */
    private @Nullable QueueReader owner;

    private int messagesInFlight;
    private int messagesDelayed;
    private boolean ended;

    /** The waiting messages that some reader has passed over because of this pin. */
    private @Nullable IntHashSet skipped;

    private int peakSkipped;
    private boolean skippedTooMany;

    private Pin(String group) {
      this.group = group;
    }

    /** The one reader that may take the group's messages now, if any may. */
    @Nullable QueueReader eligibleReader() {
      return messagesDelayed > 0 ? null : owner;
    }

    long bytes() {
      return PIN_BYTES + 2L * group.length();
    }

    /** Unpins a message group that has no message in flight. */
    void drop() {
      pins.remove(group);
      idlePins.remove(this);
      if (owner != null) {
        owner.pins.remove(group);
      }
      revisitSkipped(this);
    }
  }

  MessageGroups(LocalQueue queue, Queues queues) {
    this.queue = queue;
    slots = queues.slots();
    idlePins = queues.idlePins();
    inFlightMemory = queues.budget().account(MemoryUse.HELD);
    skippedMemory = queues.budget().account(MemoryUse.INDEXES);
  }

  private static String groupOf(Envelope message) {
    return String.valueOf(message.property(PropertyNames.GROUP_ID));
  }

  /** The pin of a grouped message's group, if it has one. */
  @Nullable Pin pinOf(Envelope message) {
    return pins.get(groupOf(message));
  }

  /** Whether a reader may have a grouped message. If so, the message is now in flight. */
  boolean tryAssign(int slot, Envelope message, QueueReader reader) {
    String group = groupOf(message);
    Pin pin = pins.get(group);
    if (pin == null) {
      pin = new Pin(group);
      pin.owner = reader;
      pins.put(group, pin);
      reader.pins.put(group, pin);
    } else if (pin.eligibleReader() != reader) {
      skip(pin, slot);
      return false;
    }
    pin.ended =
        (message.property(PropertyNames.GROUP_SEQUENCE) instanceof Integer number && number < 0)
            || Boolean.TRUE.equals(message.property(PropertyNames.LAST_IN_GROUP));
    countInFlight(pin, slot);
    return true;
  }

  /** Blocks a message group until a message that was in flight before a restart is settled. */
  void recoverInFlight(int slot, Envelope message) {
    countInFlight(pins.computeIfAbsent(groupOf(message), Pin::new), slot);
  }

  private void countInFlight(Pin pin, int slot) {
    if (pin.messagesInFlight++ == 0) {
      idlePins.remove(pin);
      inFlightMemory.add(pin.bytes());
    }
    if (pin.skipped != null) {
      pin.skipped.remove(slot);
    }
    inFlight.put(slot, pin);
    inFlightMemory.add(IN_FLIGHT_BYTES);
  }

  /** Notes that a reader passes over a waiting message because of a pin. */
  void skip(Pin pin, int slot) {
    if (pin.skippedTooMany || (pin.skipped != null && pin.skipped.contains(slot))) {
      return;
    }
    if (pin.skipped == null || pin.skipped.size() == pin.peakSkipped) {
      long more = skippedBytes(pin.peakSkipped + 1) - skippedBytes(pin.peakSkipped);
      if (pin.peakSkipped == MAX_SKIPPED || !skippedMemory.tryAdd(more)) {
        forgetSkipped(pin);
        pin.skippedTooMany = true;
        return;
      }
      pin.peakSkipped++;
    }
    if (pin.skipped == null) {
      pin.skipped = new IntHashSet();
    }
    pin.skipped.add(slot);
  }

  private static long skippedBytes(int messages) {
    return messages == 0 ? 0 : SKIPPED_SET_BYTES + (long) messages * SKIPPED_BYTES;
  }

  private void forgetSkipped(Pin pin) {
    skippedMemory.add(-skippedBytes(pin.peakSkipped));
    pin.skipped = null;
    pin.peakSkipped = 0;
    pin.skippedTooMany = false;
  }

  /** Has readers look again at the messages that a pin kept from them. */
  private void revisitSkipped(Pin pin) {
    if (pin.skippedTooMany) {
      queue.backlog.cursors.rewindAll();
    } else if (pin.skipped != null) {
      for (int slot : pin.skipped.toArray()) {
        if (slots.isWaiting(slot) && slots.queue(slot) == queue.id()) {
          queue.backlog.cursors.revisit(slot);
        }
      }
    } else {
      return;
    }
    forgetSkipped(pin);
    queue.dispatcher.messageAvailable();
  }

  /** A message was removed, or is back in its lane. */
  void settled(int slot) {
    Pin pin = inFlight.isEmpty() ? null : inFlight.remove(slot);
    if (pin == null) {
      return;
    }
    inFlightMemory.add(-IN_FLIGHT_BYTES);
    if (--pin.messagesInFlight == 0) {
      inFlightMemory.add(-pin.bytes());
      if (pin.ended || pin.owner == null) {
        pin.drop();
      } else {
        idlePins.add(pin);
      }
    }
  }

  /** Holds back the rest of a message's group while its redelivery is delayed, or lets it go. */
  void delayed(int slot, boolean delayed) {
    Pin pin = inFlight.get(slot);
    if (pin != null && pin.owner != null) {
      pin.messagesDelayed += delayed ? 1 : -1;
      if (pin.messagesDelayed == 0) {
        revisitSkipped(pin);
      }
    }
  }

  void detached(QueueReader reader) {
    for (Pin pin : reader.pins.values()) {
      pin.owner = null;
      if (pin.messagesInFlight == 0) {
        pin.drop();
      }
    }
    reader.pins.clear();
  }

  /** The queue has been deleted and has no readers, so it hears of no more settlements. */
  void clear() {
    List.copyOf(inFlight.keySet()).forEach(this::settled);
  }
}
