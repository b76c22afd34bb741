package io.postern.server.overload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Seeded choices, for one thread. */
final class Dice {
  private final Random random;

  Dice(long seed) {
    // The first numbers of Randoms with neighbouring seeds are alike.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  Dice split() {
    return new Dice(random.nextLong());
  }

  boolean oneIn(int times) {
    return below(times) == 0;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** A number from 1 to the given one, with every order of magnitude equally likely. */
  int upTo(int most) {
    return (int) Math.min(most, Math.pow(most + 1, random.nextDouble()));
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  <T> List<T> shuffled(List<T> items) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, random);
    return copy;
  }
}
