package io.postern.benchmarks.load;

import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Numbers the messages that are sent, and checks that each copy of each arrives once. It adds up a
 * hash of the numbers, so that a loss and a repeat do not cancel out. Any thread may use it.
 */
final class DeliveryVerifier {
  private static final int POLL_MS = 5;
  private static final long TIMEOUT_NS = TimeUnit.SECONDS.toNanos(10);

  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final AtomicLongArray hashes;

  /** A queue gives one copy of a message, and a topic one to each subscriber. */
  DeliveryVerifier(int copies) {
    hashes = new AtomicLongArray(copies);
  }

  /** The number for a message that is about to be sent. The first is 1. */
  long next() {
    return sent.incrementAndGet();
  }

  void arrived(int copy, long number) {
    hashes.addAndGet(copy, hash(number));
    received.incrementAndGet();
  }

  long received() {
    return received.get();
  }

  /** How many messages the producers are ahead of the consumers. */
  long inFlight() {
    return sent.get() - received.get() / hashes.length();
  }

  /** Waits until all that was sent has arrived, or nothing more does. */
  void awaitArrivals() throws InterruptedException {
    long lastArrivalNs = System.nanoTime();
    while (inFlight() > 0 && System.nanoTime() - lastArrivalNs < TIMEOUT_NS) {
      long before = received();
      Thread.sleep(POLL_MS);
      if (received() != before) {
        lastArrivalNs = System.nanoTime();
      }
    }
  }

  void check() {
    long due = sent.get() * hashes.length();
    if (received() != due) {
      throw new IllegalStateException(due + " messages were due and " + received() + " arrived");
    }
    long expected = LongStream.rangeClosed(1, sent.get()).map(DeliveryVerifier::hash).sum();
    if (IntStream.range(0, hashes.length()).anyMatch(copy -> hashes.get(copy) != expected)) {
      throw new IllegalStateException("Some messages were lost and as many repeated");
    }
  }

  private static long hash(long number) {
    return new SplittableRandom(number).nextLong();
  }
}
