package io.postern.manager.queue;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Pins each message group of one queue to one reader. A group moves to another only when none of
 * its messages is out, so they are never worked on side by side or out of order.
 *
 * <p>Owned by the core's thread.
 */
final class Groups {
  /** Past this many, the group that has been idle longest loses its pin. */
  private static final int MAX_PINS = 100_000;

  private final Map<String, Pin> pins = new LinkedHashMap<>(16, 0.75f, true);
  private final IntObjectHashMap<Pin> out = new IntObjectHashMap<>();
  private final Runnable rescan;

  private static final class Pin {
    final String group;
    final Reader owner;
    int out;
    int delayed;
    boolean ended;

    /** Whether some reader has passed over a message because of this pin. */
    boolean inTheWay;

    Pin(String group, Reader owner) {
      this.group = group;
      this.owner = owner;
    }
  }

  /** Takes what to do when messages that readers passed over may have become theirs to take. */
  Groups(Runnable rescan) {
    this.rescan = rescan;
  }

  /** Whether a reader may have a grouped message. If so, the message counts as out from now. */
  boolean claim(int slot, Envelope message, Reader reader) {
    String group = String.valueOf(message.property(PropertyNames.GROUP_ID));
    Pin pin = pins.computeIfAbsent(group, name -> new Pin(name, reader));
    if (pin.owner != reader || pin.delayed > 0) {
      pin.inTheWay = true;
      return false;
    }
    pin.out++;
    pin.ended =
        (message.property(PropertyNames.GROUP_SEQUENCE) instanceof Integer number && number < 0)
            || Boolean.TRUE.equals(message.property(PropertyNames.LAST_IN_GROUP));
    out.put(slot, pin);
    if (pins.size() > MAX_PINS) {
      pins.values().stream().filter(idle -> idle.out == 0).findFirst().ifPresent(this::unpin);
    }
    return true;
  }

  /** A message was removed, or is back in its lane. */
  void settled(int slot) {
    Pin pin = out.isEmpty() ? null : out.remove(slot);
    if (pin != null && --pin.out == 0 && (pin.ended || !pin.owner.attached)) {
      unpin(pin);
    }
  }

  /** Holds back the rest of a message's group while its redelivery is delayed, or lets it go. */
  void delayed(int slot, boolean delayed) {
    Pin pin = out.get(slot);
    if (pin != null) {
      pin.delayed += delayed ? 1 : -1;
      if (pin.delayed == 0 && pin.inTheWay) {
        rescan.run();
      }
    }
  }

  void detached(Reader reader) {
    boolean freed = false;
    for (Iterator<Pin> all = pins.values().iterator(); all.hasNext(); ) {
      Pin pin = all.next();
      if (pin.owner == reader && pin.out == 0) {
        all.remove();
        freed |= pin.inTheWay;
      }
    }
    if (freed) {
      rescan.run();
    }
  }

  private void unpin(Pin pin) {
    pins.remove(pin.group);
    if (pin.inTheWay) {
      rescan.run();
    }
  }
}
