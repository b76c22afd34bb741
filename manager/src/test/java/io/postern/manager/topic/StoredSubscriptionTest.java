package io.postern.manager.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Data folders depend on these bytes, whatever becomes of the wire protocol. */
class StoredSubscriptionTest {
  @ParameterizedTest
  @CsvSource({
    "DURABLE, '', 00000007 0163 01017400 03 0178 0173 01",
    "SHARED_DURABLE, u, 00000007 0163 01017400 04 0178 0173 01 0175"
  })
  void keepsItsBytes(Source.Mode mode, String user, String hex) {
    StoredSubscription stored =
        new StoredSubscription(7, "c", new Source(Address.topic("t"), mode, "x", "s", true), user);
    ByteBuf bytes = Unpooled.buffer();
    StoredSubscription.write(bytes, stored);
    assertThat(ByteBufUtil.hexDump(bytes)).isEqualTo(hex.replace(" ", ""));
    assertThat(StoredSubscription.read(bytes)).isEqualTo(stored);
  }
}
