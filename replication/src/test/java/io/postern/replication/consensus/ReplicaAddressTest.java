package io.postern.replication.consensus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.replica.ReplicaAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaAddressTest {
  @Test
  void aListIsSortedAndReadsBack() {
    List<ReplicaAddress> list = ReplicaAddress.parseList("b:1414, [::1]:2,b:99");
    assertThat(ReplicaAddress.join(list)).isEqualTo("[::1]:2,b:99,b:1414");
    assertThat(list.get(0)).isEqualTo(new ReplicaAddress("::1", 2));
  }

  @Test
  void aMistakeIsNamed() {
    for (String text : List.of("", "a", "a:0", "a:65536", "::1:5", "a b:1", "a:1,")) {
      assertThatThrownBy(() -> ReplicaAddress.parseList(text)).hasMessageContaining("HOST:PORT");
    }
    assertThatThrownBy(() -> ReplicaAddress.parseList("a:1,a:1")).hasMessageContaining("twice");
    assertThatThrownBy(() -> ReplicaAddress.parse("0.0.0.0:1"))
        .hasMessageContaining("names no host");
  }

  @Test
  void aReplicaKnowsItselfByItsPortOrIsTold() {
    List<ReplicaAddress> list =
        ReplicaAddress.parseList("127.0.0.1:1,127.0.0.1:2,127.0.0.2:2,192.0.2.1:1");
    assertThat(OwnAddress.find(list, 1, null)).isEqualTo(list.get(0));
    assertThat(OwnAddress.find(list, 2, list.get(3))).isEqualTo(list.get(3));
    assertThatThrownBy(() -> OwnAddress.find(list, 2, null))
        .hasMessageContainingAll("More than one", "--advertise");
    assertThatThrownBy(() -> OwnAddress.find(list, 3, null))
        .hasMessageContainingAll("None", "--advertise");
    assertThatThrownBy(() -> OwnAddress.find(list, 1, new ReplicaAddress("x", 1)))
        .hasMessageContaining("is not one of");
  }
}
