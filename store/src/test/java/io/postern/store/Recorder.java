package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Replays a journal, and keeps what it hands over and says. */
final class Recorder implements Journal.JournalListener {
  /** A record, comparable by content. */
  record Item(long position, ByteBuffer head, ByteBuffer body) {
    static Item append(Journal journal, byte[] head, byte[] body) {
      return new Item(journal.append(head, body), ByteBuffer.wrap(head), ByteBuffer.wrap(body));
    }

    static Item append(Journal journal, Random random, int bodyBytes) {
      byte[] head = new byte[random.nextInt(40)];
      byte[] body = new byte[bodyBytes];
      random.nextBytes(head);
      random.nextBytes(body);
      return append(journal, head, body);
    }

    static Item copyOf(long position, byte[] head, ByteBuffer lent) {
      ByteBuffer body = ByteBuffer.allocate(lent.remaining()).put(lent).flip();
      return new Item(position, ByteBuffer.wrap(head), body);
    }

    int segment() {
      return Journal.segmentOf(position);
    }

    @Override
    public String toString() {
      return segment() + ":" + (int) position + "+" + body.capacity();
    }
  }

  final List<Item> replayed = new ArrayList<>();
  volatile Throwable failure;

  private final Journal journal;
  private final Semaphore news = new Semaphore(0);

  Recorder(ChronicleJournal journal) throws IOException {
    this.journal = journal;
    journal.replay((position, head, body) -> replayed.add(Item.copyOf(position, head, body)), this);
  }

  /** A seed that is printed, and that -Dseed=N repeats. */
  static Random seeded(String test) {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println(test + ": -Dseed=" + seed);
    return new Random(seed);
  }

  static List<Path> walk(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.sorted().toList();
    }
  }

  static void deleteTree(Path folder) throws IOException {
    List<Path> paths = walk(folder);
    for (int i = paths.size() - 1; i >= 0; i--) {
      Files.delete(paths.get(i));
    }
  }

  void submitAndAwait(Item last) throws InterruptedException {
    journal.submit();
    while (journal.durable() < last.position()) {
      assertThat(failure).isNull();
      news.acquire();
    }
  }

  @Override
  public void advanced() {
    news.release();
  }

  @Override
  public void failed(Throwable cause) {
    failure = cause;
    news.release();
  }
}
