package io.postern.manager.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.manager.state.JournalRecord.DelayElapsed;
import io.postern.manager.state.JournalRecord.Delivered;
import io.postern.manager.state.JournalRecord.Erased;
import io.postern.manager.state.JournalRecord.Fragment;
import io.postern.manager.state.JournalRecord.Moved;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.manager.state.JournalRecord.Returned;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.transport.Fields;
import io.postern.transport.message.Envelope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Records as bytes; see docs/records.md. Owned by the core's thread, for its scratch buffer. */
final class RecordFormat {
  /** What the journal takes for any record: the lengths of its head and body, and its type. */
  static final int RECORD_BYTES = 2 * Integer.BYTES + 1;

  /** What a durable placement with few backouts adds to a {@link Stored}. */
  static final int PLACEMENT_BYTES = 2 * Integer.BYTES + Long.BYTES + 2;

  static final int REMOVED_BYTES = RECORD_BYTES + Integer.BYTES;
  static final int DELAY_ELAPSED_BYTES = REMOVED_BYTES + Long.BYTES;

  private static final byte STORED = 1;
  private static final byte REMOVED = 2;
  private static final byte DELIVERED = 3;
  private static final byte RETURNED = 4;
  private static final byte DELAY_ELAPSED = 5;
  private static final byte REGISTERED = 6;
  private static final byte ERASED = 7;
  private static final byte FRAGMENT = 8;
  private static final byte STORED_IN_FRAGMENTS = 9;
  private static final byte MOVED = 10;
  private static final byte[] NO_BODY = {};

  private final ByteBuf out = Unpooled.buffer();

  byte[] head(JournalRecord record) {
    out.clear();
    if (record instanceof Stored stored) {
      if (stored.fragments() == null) {
        out.writeByte(STORED);
      } else {
        out.writeByte(STORED_IN_FRAGMENTS).writeInt(stored.size());
        writePositions(stored.fragments().positions());
      }
      stored.placements().forEach(this::write);
    } else if (record instanceof Removed removed) {
      out.writeByte(REMOVED).writeInt(removed.slot());
    } else if (record instanceof Delivered delivered) {
      out.writeByte(DELIVERED).writeInt(delivered.slot());
    } else if (record instanceof Returned returned) {
      out.writeByte(RETURNED).writeInt(returned.slot()).writeBoolean(returned.possiblyDelivered());
      Fields.writeCount(out, returned.backouts());
    } else if (record instanceof Fragment) {
      out.writeByte(FRAGMENT);
    } else if (record instanceof Moved moved) {
      out.writeByte(MOVED).writeLong(moved.storedAt()).writeInt(moved.index());
      writePositions(moved.positions());
      Arrays.stream(moved.slots()).forEach(out::writeInt);
    } else if (record instanceof DelayElapsed elapsed) {
      out.writeByte(DELAY_ELAPSED).writeInt(elapsed.slot()).writeLong(elapsed.sequence());
    } else if (record instanceof Registered entry) {
      Fields.writeText(out.writeByte(REGISTERED), entry.register());
      Fields.writeText(out, entry.key());
      Fields.writeBytes(out, entry.value());
    } else if (record instanceof Erased entry) {
      Fields.writeText(out.writeByte(ERASED), entry.register());
      Fields.writeText(out, entry.key());
    } else {
      throw new IllegalArgumentException(record + " has no format");
    }
    return ByteBufUtil.getBytes(out);
  }

  private void writePositions(long[] positions) {
    Fields.writeList(out, Arrays.stream(positions).boxed().toList(), ByteBuf::writeLong);
  }

  /** A non-durable placement uses the record only for its body, and is left out of replay. */
  private void write(Placement placement) {
    if ((placement.flags() & Slots.DURABLE) != 0) {
      out.writeInt(placement.slot()).writeInt(placement.queue()).writeLong(placement.sequence());
      out.writeByte(placement.flags());
      Fields.writeCount(out, placement.backouts());
    }
  }

  static byte[] body(JournalRecord record) {
    if (record instanceof Stored stored) {
      return stored.fragments() == null ? stored.message().bytes() : stored.message().head();
    }
    return NO_BODY;
  }

  /** Reads what replay needs, which of a message is only its descriptor. */
  static JournalRecord read(byte[] head, ByteBuffer body) {
    ByteBuf in = Unpooled.wrappedBuffer(head);
    byte type = in.readByte();
    return switch (type) {
      case STORED -> new Stored(placements(in), Envelope.headOf(body), body.remaining(), null);
      case FRAGMENT -> new Fragment();
      case STORED_IN_FRAGMENTS -> {
        int size = in.readInt();
        long[] positions = positions(in);
        yield new Stored(
            placements(in), Envelope.headOf(body), size, new Fragments(size, positions));
      }
      case MOVED -> new Moved(in.readLong(), in.readInt(), positions(in), slots(in));
      case REMOVED -> new Removed(in.readInt());
      case DELIVERED -> new Delivered(in.readInt());
      case RETURNED -> {
        int slot = in.readInt();
        boolean possiblyDelivered = in.readBoolean();
        yield new Returned(slot, Fields.readCount(in), possiblyDelivered);
      }
      case DELAY_ELAPSED -> new DelayElapsed(in.readInt(), in.readLong());
      case REGISTERED ->
          new Registered(Fields.readText(in), Fields.readText(in), Fields.readBytes(in));
      case ERASED -> new Erased(Fields.readText(in), Fields.readText(in));
      default ->
          throw new IllegalArgumentException(
              "the journal holds a record of type " + type + ", which a newer Postern wrote");
    };
  }

  private static long[] positions(ByteBuf in) {
    return Fields.readList(in, ByteBuf::readLong).stream().mapToLong(Long::longValue).toArray();
  }

  private static int[] slots(ByteBuf in) {
    int[] slots = new int[in.readableBytes() / Integer.BYTES];
    Arrays.setAll(slots, unused -> in.readInt());
    return slots;
  }

  private static List<Placement> placements(ByteBuf in) {
    List<Placement> placements = new ArrayList<>(1);
    while (in.isReadable()) {
      int slot = in.readInt();
      int queue = in.readInt();
      long sequence = in.readLong();
      int flags = in.readUnsignedByte();
      placements.add(new Placement(slot, queue, sequence, Fields.readCount(in), flags));
    }
    return placements;
  }
}
