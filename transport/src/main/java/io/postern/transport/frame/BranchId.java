package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import java.util.HexFormat;
import javax.transaction.xa.Xid;

/** An XA branch's id as a value, with both of its byte strings in hexadecimal. */
public record BranchId(int format, String global, String qualifier) implements Xid {
  private static final HexFormat HEX = HexFormat.of();

  public static BranchId of(Xid xid) {
    return new BranchId(
        xid.getFormatId(),
        HEX.formatHex(xid.getGlobalTransactionId()),
        HEX.formatHex(xid.getBranchQualifier()));
  }

  public static void write(ByteBuf out, BranchId id) {
    out.writeInt(id.format);
    Fields.writeBytes(out, id.getGlobalTransactionId());
    Fields.writeBytes(out, id.getBranchQualifier());
  }

  public static BranchId read(ByteBuf in) {
    return new BranchId(
        in.readInt(), HEX.formatHex(Fields.readBytes(in)), HEX.formatHex(Fields.readBytes(in)));
  }

  @Override
  public int getFormatId() {
    return format;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return HEX.parseHex(global);
  }

  @Override
  public byte[] getBranchQualifier() {
    return HEX.parseHex(qualifier);
  }

  @Override
  public String toString() {
    return format + ":" + global + ":" + qualifier;
  }
}
