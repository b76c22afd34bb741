package io.postern.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Runs the real journal on real files, and knows what a power cut could leave of them. The folder
 * plays the page cache, and this class remembers what was forced. One thread owns it.
 */
public final class SimulatedDisk {
  private static final int SECTOR_BYTES = 512;
  static final JournalSizes TINY = new JournalSizes(2048, 8192, 700, 64 << 10);

  private final Path folder;
  private final Map<Path, Node> live = new HashMap<>();
  private Runnable observer = () -> {};
  private boolean syncsFiles = true;
  private boolean syncsFolders = true;
  private boolean dead;
  private boolean failsNextSync;
  private boolean safeToMap = true;
  private long capacityBytes = Long.MAX_VALUE;
  private long syncNs;
  private long syncTimeNs;

  /** The last result of {@link #usedBytes}, or -1 if the journal has changed a file since. */
  private long knownUsedBytes = -1;

  /** What is on the platter for one file or folder. */
  private static final class Node {
    final boolean isFolder;
    byte[] bytes = new byte[0];
    Map<String, Node> children = Map.of();

    /** The sectors that a failed sync left in the cache, and that no later sync will write. */
    final BitSet abandoned = new BitSet();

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
    knownUsedBytes = -1;
    return new SteppedJournal(folder, new Seam(), TINY, this);
  }

  /** Opens a Raft log, with files of 2 to 8 KB. */
  public EntryLog openEntryLog() throws IOException {
    dead = false;
    return EntryLog.open(folder, new Seam(), TINY, new SpaceWait());
  }

  /** Calls back before and after every sync and after every deletion: the moments to cut power. */
  public void observe(Runnable observer) {
    this.observer = observer;
  }

  /** Fails every operation until the next {@link #open}, as if the process had died just now. */
  public void kill() {
    dead = true;
  }

  /** Fails the next sync of a file as Linux does: its bytes stay readable, but count as written. */
  public void failNextSync() {
    failsNextSync = true;
  }

  /** Takes the sync of files out, to show that a test can fail. */
  public void ignoreFileSyncs() {
    syncsFiles = false;
  }

  /** Takes the sync of folders out, to show that a test can fail. */
  public void ignoreFolderSyncs() {
    syncsFolders = false;
  }

  /** From the next {@link #open}, has the journal write as it does on a copy-on-write disk. */
  public void forbidMapping() {
    safeToMap = false;
  }

  /**
   * Makes the disk full once the lengths of the files add up to this. The journal keeps up to 650
   * KB and a thirty-second of it back. It cannot wait here, so a write that finds no space is a
   * failure.
   */
  public void limitTo(long bytes) {
    capacityBytes = bytes;
  }

  /**
   * Has the journal time its syncs, as it does in production, and find that each takes this long.
   * After a few of under 200 microseconds, a submit forces a small batch itself.
   */
  public void syncsTake(long ns) {
    syncNs = ns;
  }

  boolean timesSyncs() {
    return syncNs > 0;
  }

  /** The time that all syncs have taken, which is the journal's clock. */
  long syncTimeNs() {
    return syncTimeNs;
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
      byte[] cached = contents(path);
      byte[] old = Arrays.copyOf(node.bytes, cached.length);
      for (int sector : node.abandoned.stream().toArray()) {
        int at = Math.min(sector * SECTOR_BYTES, cached.length);
        System.arraycopy(old, at, cached, at, Math.min(SECTOR_BYTES, cached.length - at));
      }
      node.bytes = cached;
    }
  }

  private void failIfDue(Path file) throws IOException {
    if (failsNextSync) {
      failsNextSync = false;
      byte[] cached = contents(file);
      byte[] forced = Arrays.copyOf(node(file).bytes, cached.length);
      for (int at = 0; at < cached.length; at++) {
        if (cached[at] != forced[at]) {
          node(file).abandoned.set(at / SECTOR_BYTES);
        }
      }
      throw new IOException("Input/output error");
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
    /** The sectors written through each channel since its last sync. */
    private final Map<FileChannel, BitSet> written = new WeakHashMap<>();

    @Override
    boolean isSafeToOverlapSyncs() {
      return true;
    }

    @Override
    boolean isSafeToMap(Path path) {
      return safeToMap;
    }

    @Override
    void truncate(FileChannel channel, long bytes) throws IOException {
      super.truncate(channel, bytes);
      knownUsedBytes = -1;
    }

    @Override
    void force(Path file, FileChannel channel) throws IOException {
      failIfDue(file);
      node(file).abandoned.andNot(written.getOrDefault(channel, new BitSet()));
      written.remove(channel);
      sync(file, syncsFiles);
    }

    @Override
    void forceRange(Path file, MappedByteBuffer mapping, long mappedFrom, long from, long to)
        throws IOException {
      failIfDue(file);
      syncTimeNs += syncNs;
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
      // Chronicle sets the lengths of new files itself.
      knownUsedBytes = -1;
      syncTimeNs += syncNs;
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
      knownUsedBytes = -1;
      moment();
    }

    @Override
    void zero(FileChannel channel, long from, long to, int writeBytes) throws IOException {
      super.zero(channel, from, to, BULK_WRITE_BYTES);
    }

    @Override
    void write(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
      long growth = at + bytes.remaining() - channel.size();
      if (growth > 0 && growth > usableBytes(folder)) {
        throw new IOException("No space left on device");
      }
      int endSector = (int) ((at + bytes.remaining() + SECTOR_BYTES - 1) / SECTOR_BYTES);
      written.computeIfAbsent(channel, c -> new BitSet()).set((int) (at / SECTOR_BYTES), endSector);
      super.write(channel, bytes, at);
      if (growth > 0) {
        knownUsedBytes = -1;
      }
    }

    @Override
    long usableBytes(Path path) {
      if (capacityBytes == Long.MAX_VALUE) {
        return 1L << 40;
      }
      if (knownUsedBytes < 0) {
        knownUsedBytes = usedBytes();
      }
      return Math.max(0, capacityBytes - knownUsedBytes);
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
