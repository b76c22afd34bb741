package io.postern.replication.jraft;

import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.option.RaftMetaStorageOptions;
import com.alipay.sofa.jraft.storage.RaftMetaStorage;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The term and the vote. The file has two copies, a page each: a CRC32C of the rest of the page,
 * the term, and the length and text of the vote. They are overwritten in turn, so a full disk does
 * not stop a vote, and neither a torn write nor one damaged page loses it. JRaft's lock guards
 * changes.
 */
final class VoteFile implements RaftMetaStorage, Closeable {
  /** The term of a group's first snapshot. Its first leader has the next. */
  static final long FIRST_TERM = 1;

  private static final int PAGE_BYTES = 4096;
  private static final int COPIES = 2;

  private final Path path;
  private final RandomAccessFile file;
  private final Consumer<Throwable> failed;
  private volatile long term;
  private volatile boolean hasFailed;
  private PeerId vote = PeerId.emptyPeer();

  VoteFile(Path path, Consumer<Throwable> failed) throws IOException {
    this.path = path;
    this.failed = failed;
    ByteBuffer page = firstIntactPage(path);
    if (page == null) {
      throw ReplicaFolder.damaged(path, "is damaged");
    }
    term = page.getLong();
    byte[] text = new byte[page.getInt()];
    page.get(text);
    vote.parse(new String(text, StandardCharsets.UTF_8));
    file = new RandomAccessFile(path.toFile(), "rw");
  }

  static void create(Path path) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      write(file, FIRST_TERM, PeerId.emptyPeer());
    }
  }

  /** The term in a file, or 0 if none can be read. */
  static long termIn(Path path) throws IOException {
    ByteBuffer page = firstIntactPage(path);
    return page == null ? 0 : page.getLong();
  }

  private static @Nullable ByteBuffer firstIntactPage(Path path) throws IOException {
    byte[] pages = Arrays.copyOf(Files.readAllBytes(path), COPIES * PAGE_BYTES);
    for (int at = 0; at < pages.length; at += PAGE_BYTES) {
      ByteBuffer page = ByteBuffer.wrap(Arrays.copyOfRange(pages, at, at + PAGE_BYTES));
      if (page.getInt() == checksum(page.array())) {
        return page;
      }
    }
    return null;
  }

  private static void write(RandomAccessFile file, long term, PeerId vote) throws IOException {
    byte[] text = vote.toString().getBytes(StandardCharsets.UTF_8);
    ByteBuffer page =
        ByteBuffer.allocate(PAGE_BYTES).putInt(0).putLong(term).putInt(text.length).put(text);
    page.putInt(0, checksum(page.array()));
    file.seek(0);
    for (int copy = 0; copy < COPIES; copy++) {
      file.write(page.array());
      file.getChannel().force(false);
    }
  }

  private static int checksum(byte[] page) {
    CRC32C crc = new CRC32C();
    crc.update(page, Integer.BYTES, PAGE_BYTES - Integer.BYTES);
    return (int) crc.getValue();
  }

  @Override
  public boolean setTermAndVotedFor(long newTerm, PeerId newVote) {
    try {
      write(file, newTerm, newVote);
      term = newTerm;
      vote = newVote;
      return true;
    } catch (IOException e) {
      hasFailed = true;
      failed.accept(new IOException("Cannot write %s: %s".formatted(path, e.getMessage()), e));
      return false;
    }
  }

  /** Whether any write has failed. Any thread may call it. */
  boolean hasFailed() {
    return hasFailed;
  }

  @Override
  public boolean setTerm(long newTerm) {
    return setTermAndVotedFor(newTerm, vote);
  }

  @Override
  public boolean setVotedFor(PeerId newVote) {
    return setTermAndVotedFor(term, newVote);
  }

  /** Any thread may call it. */
  @Override
  public long getTerm() {
    return term;
  }

  @Override
  public PeerId getVotedFor() {
    return vote;
  }

  @Override
  public boolean init(RaftMetaStorageOptions options) {
    return true;
  }

  @Override
  public void shutdown() {}

  @Override
  public void close() throws IOException {
    file.close();
  }
}
