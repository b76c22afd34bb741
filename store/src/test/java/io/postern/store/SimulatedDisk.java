package io.postern.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Runs the real journal on real files, and knows what a power cut could leave of them. The folder
 * plays the page cache, and this class remembers what was forced. One thread owns it.
 */
public final class SimulatedDisk {
  private static final int SECTOR_BYTES = 512;
  private static final Sizes TINY = new Sizes(2048, 8192, 700, 64 << 10);

  private final Path folder;
  private final Map<Path, Node> live = new HashMap<>();
  private Runnable observer = () -> {};
  private boolean syncsFiles = true;
  private boolean syncsFolders = true;
  private boolean dead;
  private long capacityBytes = Long.MAX_VALUE;

  /** What is on the platter for one file or folder. */
  private static final class Node {
    final boolean isFolder;
    byte[] bytes = new byte[0];
    Map<String, Node> children = Map.of();

    Node(boolean isFolder) {
      this.isFolder = isFolder;
    }
  }

  /** Creates the folder if need be. Whatever is in it already counts as forced. */
  public SimulatedDisk(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder).toAbsolutePath().normalize();
    for (Path path : walk()) {
      remember(path);
    }
  }

  /** Opens the journal, with segments of 2 to 8 KB and no threads. */
  public SteppedJournal open() throws IOException {
    dead = false;
    return new SteppedJournal(folder, new Seam(), TINY, this::kill);
  }

  /** Calls back before and after every sync and after every deletion: the moments to cut power. */
  public void observe(Runnable observer) {
    this.observer = observer;
  }

  /** Fails every operation until the next {@link #open}, as if the process had died just now. */
  public void kill() {
    dead = true;
  }

  /** Takes the sync of files out, to show that a test can fail. */
  public void ignoreFileSyncs() {
    syncsFiles = false;
  }

  /** Takes the sync of folders out, to show that a test can fail. */
  public void ignoreFolderSyncs() {
    syncsFolders = false;
  }

  /** Makes the disk full once the lengths of the files add up to this. */
  public void limitTo(long bytes) {
    capacityBytes = bytes;
  }

  public long usedBytes() {
    return walk().stream().filter(Files::isRegularFile).mapToLong(p -> p.toFile().length()).sum();
  }

  /**
   * Writes to a new folder one state that a power cut could leave now. Each unforced sector, file
   * length and folder entry is kept or lost. The running journal is not disturbed.
   */
  public void powerCut(Path image, Random random) {
    double[] survival = {0, 0.5, 0.9, 1};
    double kept = survival[random.nextInt(survival.length)];
    try {
      write(node(folder), folder, image, () -> random.nextDouble() < kept);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(Node node, Path path, Path image, BooleanSupplier survives)
      throws IOException {
    boolean isLive = live.get(path) == node;
    if (!node.isFolder) {
      Files.write(image, isLive ? tear(node.bytes, contents(path), survives) : node.bytes);
      return;
    }
    Files.createDirectories(image);
    Map<String, Node> cached = isLive ? children(path) : Map.of();
    Set<String> names = new TreeSet<>(cached.keySet());
    names.addAll(node.children.keySet());
    for (String name : names) {
      Node child = (survives.getAsBoolean() ? cached : node.children).get(name);
      if (child != null) {
        write(child, path.resolve(name), image.resolve(name), survives);
      }
    }
  }

  private static byte[] tear(byte[] forced, byte[] cached, BooleanSupplier survives) {
    byte[] torn = Arrays.copyOf(forced, survives.getAsBoolean() ? cached.length : forced.length);
    int end = Math.min(torn.length, cached.length);
    for (int at = 0; at < end; at += SECTOR_BYTES) {
      if (survives.getAsBoolean()) {
        System.arraycopy(cached, at, torn, at, Math.min(SECTOR_BYTES, end - at));
      }
    }
    return torn;
  }

  private void remember(Path path) throws IOException {
    Node node = node(path);
    if (node.isFolder) {
      node.children = children(path);
    } else {
      node.bytes = contents(path);
    }
  }

  /** Opening and closing the lock file would drop the lock. */
  private static byte[] contents(Path file) throws IOException {
    return file.endsWith(FolderLock.FILE) ? new byte[0] : Files.readAllBytes(file);
  }

  private Map<String, Node> children(Path parent) throws IOException {
    Map<String, Node> children = new HashMap<>();
    try (Stream<Path> paths = Files.list(parent)) {
      paths.forEach(path -> children.put(path.getFileName().toString(), node(path)));
    }
    return children;
  }

  private Node node(Path path) {
    return live.computeIfAbsent(path, p -> new Node(Files.isDirectory(p)));
  }

  private List<Path> walk() {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Seam extends Disk {
    @Override
    void force(Path file, FileChannel channel) throws IOException {
      sync(file, syncsFiles);
    }

    @Override
    void forceRange(Path file, MappedByteBuffer mapping, long mappedFrom, long from, long to)
        throws IOException {
      moment();
      if (syncsFiles) {
        mapping.get((int) (from - mappedFrom), node(file).bytes, (int) from, (int) (to - from));
      }
      moment();
    }

    @Override
    void forceFolder(Path path) throws IOException {
      sync(path, syncsFolders);
    }

    private void sync(Path path, boolean works) throws IOException {
      moment();
      if (works) {
        remember(path);
      }
      moment();
    }

    @Override
    void delete(Path path) throws IOException {
      requireAlive();
      super.delete(path);
      live.remove(path);
      moment();
    }

    @Override
    void zero(FileChannel channel, long from, long to, int writeBytes) throws IOException {
      super.zero(channel, from, to, BULK_WRITE_BYTES);
    }

    @Override
    void write(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
      if (at + bytes.remaining() - channel.size() > usableBytes(folder)) {
        throw new IOException("No space left on device");
      }
      super.write(channel, bytes, at);
    }

    @Override
    long usableBytes(Path path) {
      return capacityBytes == Long.MAX_VALUE ? 1L << 40 : Math.max(0, capacityBytes - usedBytes());
    }

    private void moment() throws IOException {
      requireAlive();
      observer.run();
      requireAlive();
    }

    private void requireAlive() throws IOException {
      if (dead) {
        throw new IOException("The simulated process was killed");
      }
    }
  }
}
