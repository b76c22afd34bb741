package io.postern.manager.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.transport.frame.BranchId;
import org.junit.jupiter.api.Test;

/** Data folders depend on these bytes, whatever becomes of the wire protocol. */
class StoredBranchIdTest {
  @Test
  void keepsItsBytesAndItsKey() {
    BranchId id = BranchId.of(14, new byte[] {10, 11}, new byte[] {12});
    ByteBuf bytes = Unpooled.buffer();
    StoredBranchId.write(bytes, id);
    assertThat(ByteBufUtil.hexDump(bytes)).isEqualTo("0000000e" + "020a0b" + "010c");
    assertThat(StoredBranchId.read(bytes)).isEqualTo(id).hasToString("14:0a0b:0c");
  }
}
