package io.postern.manager.channel;

import com.carrotsearch.hppc.IntArrayList;
import io.netty.buffer.ByteBuf;
import io.postern.manager.state.SlotLists;

/** Messages that a sender has in doubt, with consecutive sequence numbers. */
public record Batch(long first, IntArrayList slots) {
  public static final String REGISTER = "batches";

  public static Batch read(ByteBuf in) {
    return new Batch(in.readLong(), SlotLists.read(in));
  }

  long last() {
    return first + slots.size() - 1;
  }
}
