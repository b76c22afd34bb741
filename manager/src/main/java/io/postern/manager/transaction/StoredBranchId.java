package io.postern.manager.transaction;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.frame.BranchId;

/** An XA branch's id as it is on disk. */
final class StoredBranchId {
  private StoredBranchId() {}

  static void write(ByteBuf out, BranchId id) {
    out.writeInt(id.format());
    Fields.writeBytes(out, id.getGlobalTransactionId());
    Fields.writeBytes(out, id.getBranchQualifier());
  }

  static BranchId read(ByteBuf in) {
    return BranchId.of(in.readInt(), Fields.readBytes(in), Fields.readBytes(in));
  }
}
