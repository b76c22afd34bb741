package io.postern.manager.state;

import com.carrotsearch.hppc.IntArrayList;
import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;

/** Lists of slots, as the registers of their holders keep them. */
public final class SlotLists {
  private SlotLists() {}

  /** A copy with {@link Slots#NONE} for each message that a restart will not bring back. */
  public static IntArrayList durableOnly(IntArrayList held, Slots slots) {
    IntArrayList kept = new IntArrayList(held.size());
    for (int i = 0; i < held.size(); i++) {
      kept.add(slots.has(held.get(i), Slots.DURABLE) ? held.get(i) : Slots.NONE);
    }
    return kept;
  }

  public static void write(ByteBuf out, IntArrayList held) {
    Fields.writeCount(out, held.size());
    for (int i = 0; i < held.size(); i++) {
      out.writeInt(held.get(i));
    }
  }

  public static IntArrayList read(ByteBuf in) {
    IntArrayList held = new IntArrayList();
    for (int left = Fields.readLength(in); left > 0; left--) {
      held.add(in.readInt());
    }
    return held;
  }
}
