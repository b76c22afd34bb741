package io.postern.manager.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.trace.Actor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransactionTest {
  @Test
  void aSessionKeepsNoMemoryOfALargeTransaction() {
    Transaction session = new Transaction(Actor.MANAGER);
    Transaction branch = new Transaction(Actor.MANAGER);
    IntStream.range(0, 50_000).forEach(session::take);

    session.moveTo(branch);

    assertThat(branch.takenCount()).isEqualTo(50_000);
    assertThat(session.taken.buffer).isEmpty();
  }
}
