package io.postern.manager.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnTest {
  private static final int SIZE = SlotChunk.SIZE;

  @ParameterizedTest
  @ValueSource(ints = {Character.SIZE, Integer.SIZE, Long.SIZE})
  void itReadsLikeAnArrayThroughAnyPackingAndChange(int width) {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("ColumnTest: -Dseed=" + seed);
    Random random = new Random(seed);
    Column column = new Column(width);
    long[] expected = new long[SIZE];
    for (int round = 0; round < 300; round++) {
      long start = number(random);
      long step = number(random);
      int scatter = random.nextInt(Long.SIZE);
      for (int i = 0; i < SIZE; i++) {
        expected[i] = start + step * i + (random.nextLong() & (1L << scatter) - 1);
        column.set(i, expected[i]);
      }
      column.pack();
      assertSame(column, expected, width);
      for (int changes = random.nextInt(4); changes > 0; changes--) {
        int i = random.nextInt(SIZE);
        expected[i] += number(random);
        column.set(i, expected[i]);
      }
      assertSame(column, expected, width);
    }
  }

  /** Of any magnitude and either sign, and often zero. */
  private static long number(Random random) {
    return random.nextInt(4) == 0 ? 0 : random.nextLong() >> random.nextInt(Long.SIZE);
  }

  private static void assertSame(Column column, long[] expected, int width) {
    assertThat(IntStream.range(0, SIZE).filter(i -> column.get(i) - expected[i] << -width != 0))
        .isEmpty();
  }
}
