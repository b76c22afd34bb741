package io.postern.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DeliveryVerifierTest {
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
    DeliveryVerifier verifier = new DeliveryVerifier(2);
    long number = verifier.next();
    verifier.arrived(0, number);
    verifier.arrived(0, number);
    assertThatThrownBy(verifier::check).hasMessageContaining("lost");
  }

  private static DeliveryVerifier afterFourSends(long... arrivals) {
    DeliveryVerifier verifier = new DeliveryVerifier(1);
    IntStream.range(0, 4).forEach(unused -> verifier.next());
    LongStream.of(arrivals).forEach(number -> verifier.arrived(0, number));
    return verifier;
  }
}
