package io.postern.server.ledger;

import java.util.BitSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A flow of numbered messages through one queue, with one thread that both sends and receives. */
abstract class SingleFlow implements Flow {
  /** The queue holds this many, so that a fault always has stored messages to lose. */
  static final int DEPTH = 20;

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final BitSet numbers = new BitSet();
  private Future<?> work;
  private volatile boolean finishing;
  private volatile long lastConfirmedCallNs = System.nanoTime();
  private volatile long received;

  /** Does a little. Once {@code sending} is false, it only receives. */
  abstract void step(boolean sending) throws Exception;

  abstract boolean isDrained();

  final void start() {
    work =
        thread.submit(
            () -> {
              while (!finishing || !isDrained()) {
                step(!finishing);
              }
              return null;
            });
  }

  final void confirmed(long calledNs) {
    lastConfirmedCallNs = calledNs;
  }

  final void setReceived(long count) {
    received = count;
  }

  /** Counts a number that may come again, or before an earlier one that a lost connection holds. */
  final void arrived(long number) {
    numbers.set(Math.toIntExact(number));
    received = numbers.nextClearBit(0);
  }

  @Override
  public final long received() {
    return received;
  }

  @Override
  public final long lastConfirmedCallNs() {
    return lastConfirmedCallNs;
  }

  @Override
  public final void check() throws Exception {
    if (work.isDone()) {
      work.get();
    }
  }

  @Override
  public final void finish() throws Exception {
    finishing = true;
    work.get();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
