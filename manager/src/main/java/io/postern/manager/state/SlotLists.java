package io.postern.manager.state;

import com.carrotsearch.hppc.IntArrayList;
import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;

/** Lists of slots, as the registers of their holders keep them. */
public final class SlotLists {
  private SlotLists() {}

  /** Writes {@link QueuedMessages#NONE} for each message that a restart will not bring back. */
  public static void write(ByteBuf out, IntArrayList held, QueuedMessages messages) {
    Fields.writeCount(out, held.size());
    for (int i = 0; i < held.size(); i++) {
      out.writeInt(messages.isDurable(held.get(i)) ? held.get(i) : QueuedMessages.NONE);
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
