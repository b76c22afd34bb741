package io.postern.manager.topic;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.Source.Mode;
import io.postern.transport.message.Address;
import java.util.List;

/** A durable subscription as it is on disk. Its topic is written as in a stored message. */
public record StoredSubscription(int queueId, String clientId, Source source, String user) {
  public static final String REGISTER = "subscriptions";

  /** The order is part of the disk format. */
  private static final List<Mode> MODES =
      List.of(Mode.CONSUME, Mode.BROWSE, Mode.SHARED, Mode.DURABLE, Mode.SHARED_DURABLE);

  static void write(ByteBuf out, StoredSubscription stored) {
    Source source = stored.source;
    Fields.writeText(out.writeInt(stored.queueId), stored.clientId);
    Address.write(out, source.address());
    out.writeByte(MODES.indexOf(source.mode()));
    Fields.writeText(out, source.selector());
    Fields.writeText(out, source.subscription());
    out.writeBoolean(source.noLocal());
    if (!stored.user.isEmpty()) {
      Fields.writeText(out, stored.user);
    }
  }

  public static StoredSubscription read(ByteBuf in) {
    return new StoredSubscription(
        in.readInt(),
        Fields.readText(in),
        new Source(
            Address.read(in),
            Fields.readChoice(in, MODES),
            Fields.readText(in),
            Fields.readText(in),
            in.readBoolean()),
        in.isReadable() ? Fields.readText(in) : "");
  }
}
