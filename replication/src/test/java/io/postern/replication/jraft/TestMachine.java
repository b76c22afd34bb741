package io.postern.replication.jraft;

import io.postern.replication.consensus.StateMachine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A state machine that keeps the number in each entry's first eight bytes. */
final class TestMachine implements StateMachine {
  /** An entry with this number asks for a snapshot. */
  static final long SNAPSHOT = -1;

  /** An entry with this number is not kept. */
  static final long NOTHING = -2;

  final List<Long> numbers = Collections.synchronizedList(new ArrayList<>());
  final List<String> calls = new CopyOnWriteArrayList<>();
  final AtomicInteger loads = new AtomicInteger();
  final AtomicInteger saves = new AtomicInteger();
  volatile long term;
  volatile @Nullable Throwable failure;
  volatile Runnable beforeApply = () -> {};

  /** Files hold this many numbers each, so that later snapshots share the full ones. */
  private static final int NUMBERS_A_FILE = 10;

  static byte[] entry(long number, int bytes) {
    return ByteBuffer.allocate(bytes).putLong(number).array();
  }

  static Map<String, String> write(List<Long> numbers, Path snapshot) {
    Map<String, String> files = new HashMap<>();
    try {
      for (int from = 0; from < numbers.size(); from += NUMBERS_A_FILE) {
        List<Long> part = numbers.subList(from, Math.min(numbers.size(), from + NUMBERS_A_FILE));
        Files.write(snapshot.resolve("part" + from), part.stream().map(String::valueOf).toList());
        files.put("part" + from, part.toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  List<Long> numbers() {
    return List.copyOf(numbers);
  }

  @Override
  public void load(Path snapshot) throws IOException {
    numbers.clear();
    for (int from = 0; Files.exists(snapshot.resolve("part" + from)); from += NUMBERS_A_FILE) {
      Files.readAllLines(snapshot.resolve("part" + from))
          .forEach(line -> numbers.add(Long.valueOf(line)));
    }
    loads.incrementAndGet();
  }

  @Override
  public boolean apply(ByteBuffer entry) throws IOException {
    if (loads.get() == 0) {
      throw new IOException("An entry came before any snapshot.");
    }
    beforeApply.run();
    long number = entry.getLong();
    if (number != NOTHING) {
      numbers.add(number);
    }
    return number == SNAPSHOT;
  }

  @Override
  public CompletableFuture<Map<String, String>> save(Path snapshot) {
    List<Long> now = numbers();
    return CompletableFuture.supplyAsync(() -> write(now, snapshot));
  }

  @Override
  public void saved() {
    saves.incrementAndGet();
  }

  @Override
  public void elected(long newTerm) {
    calls.add("elected " + newTerm);
    term = newTerm;
  }

  @Override
  public void deposed(String why) {
    term = 0;
    calls.add("deposed: " + why);
  }

  @Override
  public void groupChanged() {}

  @Override
  public void failed(Throwable cause) {
    failure = cause;
  }
}
