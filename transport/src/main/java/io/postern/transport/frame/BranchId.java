package io.postern.transport.frame;

import java.util.HexFormat;
import javax.transaction.xa.Xid;

/** An XA branch's id as a value, with both of its byte strings in hexadecimal. */
public record BranchId(int format, String global, String qualifier) implements Xid {
  private static final HexFormat HEX = HexFormat.of();

  public static BranchId of(Xid xid) {
    return of(xid.getFormatId(), xid.getGlobalTransactionId(), xid.getBranchQualifier());
  }

  public static BranchId of(int format, byte[] global, byte[] qualifier) {
    return new BranchId(format, HEX.formatHex(global), HEX.formatHex(qualifier));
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

  /** Operators type this form, and it is the key under which a prepared branch is stored. */
  @Override
  public String toString() {
    return format + ":" + global + ":" + qualifier;
  }
}
