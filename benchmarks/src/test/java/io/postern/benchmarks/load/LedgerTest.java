package io.postern.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LedgerTest {
  @Test
  void acceptsEveryMessageOnceInAnyOrder() {
    assertThatCode(afterFourSends(3, 1, 4, 2)::check).doesNotThrowAnyException();
  }

  @Test
  void catchesALoss() {
    assertThatThrownBy(afterFourSends(1, 2, 4)::check)
        .hasMessage("4 messages were due and 3 arrived");
  }

  @Test
  void catchesARepeat() {
    assertThatThrownBy(afterFourSends(1, 2, 3, 3, 4)::check)
        .hasMessage("4 messages were due and 5 arrived");
  }

  @Test
  void catchesLossesAndRepeatsWithTheRightCountAndSum() {
    assertThatThrownBy(afterFourSends(1, 1, 4, 4)::check).hasMessageContaining("lost");
  }

  @Test
  void catchesASubscriberThatGetsAnothersCopy() {
    Ledger ledger = new Ledger(2);
    long number = ledger.next();
    ledger.arrived(0, number);
    ledger.arrived(0, number);
    assertThatThrownBy(ledger::check).hasMessageContaining("lost");
  }

  private static Ledger afterFourSends(long... arrivals) {
    Ledger ledger = new Ledger(1);
    IntStream.range(0, 4).forEach(unused -> ledger.next());
    LongStream.of(arrivals).forEach(number -> ledger.arrived(0, number));
    return ledger;
  }
}
