package io.postern.manager;

import io.netty.util.NetUtil;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.core.CoreLoop;
import io.postern.manager.core.CoreSettings;
import io.postern.manager.core.Replica;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.manager.replica.ReplicaOptions;
import io.postern.manager.restore.RestoreMarker;
import io.postern.manager.security.StopSwitch;
import io.postern.manager.security.TokenLock;
import io.postern.manager.session.Administration;
import io.postern.manager.state.DurableState;
import io.postern.store.ChronicleJournal;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Undeployment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running queue manager. Clients in the same JVM reach it at {@code vm://NAME}, and others at
 * {@link #url} if it listens. Any thread may call it.
 */
public final class QueueManager implements AutoCloseable {
  private static final List<QueueManager> RUNNING = new CopyOnWriteArrayList<>();

  private final DataFolder folder;
  private final @Nullable Replica replica;
  private final CoreLoop loop;
  private final String name;
  private final Tls tls;
  private final StopSwitch stopSwitch;
  private volatile @Nullable InetSocketAddress address;
  private volatile @Nullable TokenLock tokenLock;

  private QueueManager(
      String name,
      DataFolder folder,
      CoreLoop loop,
      Tls tls,
      StopSwitch stopSwitch,
      @Nullable Replica replica) {
    this.stopSwitch = stopSwitch;
    this.name = name;
    this.folder = folder;
    this.loop = loop;
    this.tls = tls;
    this.replica = replica;
  }

  /** Begins a queue manager that must have this name. */
  public static Builder builder(String name) {
    return new Builder(ObjectType.QMGR.checkName(name));
  }

  /** Begins a queue manager with the name that its data folder has, or QM1 if that is new. */
  public static Builder builder() {
    return new Builder(null);
  }

  /** The queue manager of this name that runs in this JVM, such as one that a URL started. */
  public static Optional<QueueManager> find(String name) {
    return findAll(name).stream().findFirst();
  }

  /** Those of this name that run in this JVM, each on its own data folder. */
  public static List<QueueManager> findAll(String name) {
    return RUNNING.stream().filter(manager -> manager.name.equals(name)).toList();
  }

  public String name() {
    return name;
  }

  public DataFolder dataFolder() {
    return folder;
  }

  /** Whether it is one of a group's replicas. */
  public boolean isReplica() {
    return replica != null;
  }

  /** The port that it listens on. */
  public int port() {
    return Objects.requireNonNull(address, "This queue manager does not listen").getPort();
  }

  /** A URL for clients on this machine: over TCP or TLS if it listens, and otherwise in the JVM. */
  public String url() {
    InetSocketAddress bound = address;
    return bound != null && tls.serves()
        ? "tls://" + NetUtil.toSocketAddressString(tls.nameFor(bound.getAddress()), bound.getPort())
        : plainUrl();
  }

  /**
   * The token works without TLS, and only from this machine, so its holder needs no trust store.
   */
  private String plainUrl() {
    InetSocketAddress bound = address;
    if (bound == null) {
      return "vm://" + name;
    }
    InetAddress host =
        bound.getAddress().isAnyLocalAddress()
            ? InetAddress.getLoopbackAddress()
            : bound.getAddress();
    String form = host instanceof Inet6Address ? "tcp://[%s]:%s" : "tcp://%s:%s";
    return form.formatted(host.getHostAddress(), bound.getPort());
  }

  /**
   * Runs an MQSC script, and returns what it printed once its changes are on disk.
   *
   * @throws MqscException if any command failed
   */
  public String mqsc(String script) {
    return printed(
        loop.ask((core, answer) -> core.mqsc().run(script, "the embedding program", answer)));
  }

  private void applyAtStart(String script) {
    printed(loop.ask((core, answer) -> core.mqsc().runAtStart(script, answer)));
  }

  private static String printed(Administration.ScriptResult result) {
    if (result.failures() > 0) {
      throw new MqscException(result.text());
    }
    return result.text();
  }

  /** Waits until it has stopped, and returns the fault that stopped it, if one did. */
  public Optional<Throwable> awaitStop() {
    return Optional.ofNullable(loop.awaitStop());
  }

  private void lockToken() throws IOException {
    TokenLock lock = TokenLock.acquire(folder.path());
    tokenLock = lock;
    loop.stopped().thenRun(lock::release);
  }

  private void withdraw() throws IOException {
    try {
      folder.withdraw();
    } finally {
      Objects.requireNonNull(tokenLock).release();
    }
  }

  private void announce(InetSocketAddress where, String token) throws IOException {
    address = where;
    folder.publish(new DataFolder.Access(plainUrl(), token), url());
  }

  /** An inner part, for Postern's own modules. No such part is API. */
  public <T> T unwrap(Class<T> part) {
    return Stream.of(loop, tls, stopSwitch, replica)
        .filter(part::isInstance)
        .map(part::cast)
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("A queue manager has no " + part));
  }

  /**
   * Answers the requests in progress, closes every connection and unlocks the data folder. A leader
   * hands over the lead first.
   */
  @Override
  public void close() {
    try (loop;
        replica) {
      if (RUNNING.remove(this) && address != null) {
        withdraw();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What a queue manager is started with. */
  public static final class Builder {
    private static final int MAX_IO_THREADS = 64;
    private static final long MIN_HEAP_BYTES = 16 * 1024 * 1024;

    private final @Nullable String name;
    private DataFolder folder;
    private @Nullable InetSocketAddress address;
    private @Nullable String script;
    private @Nullable ReplicaOptions group;
    private KeyStores stores = KeyStores.NONE;
    private long heapBytes = Runtime.getRuntime().maxMemory();
    private long cacheBytes = -1;
    private int ioThreads = defaultIoThreads(Runtime.getRuntime().availableProcessors());

    private Builder(@Nullable String name) {
      this.name = name;
      folder = DataFolder.defaultFor(nameOrDefault());
    }

    private String nameOrDefault() {
      return Objects.requireNonNullElse(name, Catalog.DEFAULT_MANAGER);
    }

    /** Its data folder, which is created if need be. The default is postern-data/NAME. */
    public Builder data(Path path) {
      folder = new DataFolder(path);
      return this;
    }

    /** Where it takes TCP connections. Port zero picks a free one. By default it takes none. */
    public Builder listen(InetSocketAddress where) {
      address = where;
      return this;
    }

    /** Takes TCP connections from this machine only. Port zero picks a free one. */
    public Builder listen(int port) {
      return listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }

    /** MQSC to run before it takes connections. With that, first use no longer creates a queue. */
    public Builder mqsc(String text) {
      script = text;
      return this;
    }

    /**
     * Makes it one of a group's replicas, which needs postern-replication on the class path, and a
     * port. Unless it was named, it is QM1. Its script then runs when it first leads.
     *
     * @param addresses of all the replicas, this one too, as {@code h1:1414,h2:1414,h3:1414}
     * @param keyFile holds the secret that they share
     */
    public Builder replicas(String addresses, Path keyFile) {
      group = new ReplicaOptions(ReplicaAddress.parseList(addresses), keyFile, null);
      return this;
    }

    /** After {@link #replicas}: which of them this is, where its host and port do not tell. */
    public Builder advertise(String address) {
      if (group == null) {
        throw new IllegalArgumentException(
            "Only a replica advertises an address. List the replicas");
      }
      group = new ReplicaOptions(group.replicas(), group.keyFile(), ReplicaAddress.parse(address));
      return this;
    }

    /**
     * A PEM, PKCS #12 or JKS file with its key and certificate. With that, its port takes only TLS.
     * The password is empty if the file needs none.
     */
    public Builder keyStore(Path file, String password) {
      stores = stores.withKeyStore(file.toString(), password);
      return this;
    }

    /** A PEM file with its private key, where the key store is PEM and has only certificates. */
    public Builder privateKey(Path file) {
      stores = stores.withPrivateKey(file.toString());
      return this;
    }

    /**
     * The signers of its clients' and partners' certificates. Without, it asks no caller for one.
     */
    public Builder trustStore(Path file, String password) {
      stores = stores.withTrustStore(file.toString(), password);
      return this;
    }

    /** How much of the heap it may treat as its own. The default is all of it. */
    public Builder heapBytes(long bytes) {
      if (bytes < MIN_HEAP_BYTES) {
        throw new IllegalArgumentException("A queue manager needs a heap of at least 16 MB");
      }
      heapBytes = Math.min(bytes, Runtime.getRuntime().maxMemory());
      return this;
    }

    /** The memory for queued messages, beyond which they are read back from disk. */
    public Builder cacheBytes(long bytes) {
      cacheBytes = bytes;
      return this;
    }

    /**
     * How many threads read, write, encrypt and decode for its sockets. With zero, its main thread
     * does that too. The default is zero under four cores, and otherwise half of them, up to four.
     */
    public Builder ioThreads(int count) {
      if (count < 0 || count > MAX_IO_THREADS) {
        throw new IllegalArgumentException(
            "A queue manager may have 0 to " + MAX_IO_THREADS + " I/O threads, not " + count);
      }
      ioThreads = count;
      return this;
    }

    private static int defaultIoThreads(int cores) {
      return cores < 4 ? 0 : Math.min(cores / 2, 4);
    }

    /**
     * Recovers the data folder, runs the script and opens the port.
     *
     * @throws IOException if the folder is locked, damaged or another queue manager's, or the port
     *     is in use
     * @throws MqscException if a command of the script failed
     */
    public QueueManager start() throws IOException {
      return Undeployment.offCallingThread("postern-starter", this::recoverAndOpen);
    }

    private QueueManager recoverAndOpen() throws IOException {
      String token = UUID.randomUUID() + "-" + UUID.randomUUID();
      CoreSettings settings =
          new CoreSettings(
              group == null ? name : nameOrDefault(),
              script == null,
              token,
              MemoryBudget.forHeap(heapBytes),
              cacheBytes >= 0 ? cacheBytes : heapBytes / 4);
      Tls tls;
      try {
        tls = new Tls(stores);
      } catch (Refusal refusal) {
        throw new IOException(folder.path() + ": " + refusal.getMessage(), refusal);
      }
      CoreLoop loop = new CoreLoop(settings.budget(), tls, ioThreads);
      try {
        return group == null
            ? openLone(loop, settings, tls)
            : openReplica(group, loop, settings, tls);
      } catch (IOException | RuntimeException e) {
        loop.close();
        throw e;
      }
    }

    private QueueManager openLone(CoreLoop loop, CoreSettings settings, Tls tls)
        throws IOException {
      if (Files.exists(folder.replica())) {
        throw new IOException(
            folder.path()
                + " belongs to a replica. Start it with --replicas, or make it a lone queue manager with postern replica detach");
      }
      RestoreMarker.apply(folder.journal());
      ChronicleJournal journal = ChronicleJournal.open(folder.journal());
      try {
        folder.secure(folder.journal());
        loop.activate(DurableState.load(journal, loop.journalListener()), journal, settings);
      } catch (Refusal refusal) {
        journal.close();
        throw new IOException(folder.path() + ": " + refusal.getMessage(), refusal);
      } catch (IOException | RuntimeException e) {
        journal.close();
        throw e;
      }
      String found = loop.ask((core, answer) -> answer.accept(core.catalog().name()));
      return open(
          new QueueManager(found, folder, loop, tls, settings.stopSwitch(), null),
          settings.token());
    }

    private QueueManager openReplica(
        ReplicaOptions options, CoreLoop loop, CoreSettings settings, Tls tls) throws IOException {
      if (address == null || address.getPort() == 0) {
        throw new IllegalArgumentException("A replica needs a port other than zero");
      }
      Replica replica =
          ServiceLoader.load(Replica.Factory.class, QueueManager.class.getClassLoader())
              .findFirst()
              .orElseThrow(
                  () -> new IOException("A replica needs postern-replication on the class path"))
              .open(folder.path(), address.getPort(), options, loop, settings, script);
      try {
        folder.secure(folder.replica());
        QueueManager manager =
            open(
                new QueueManager(
                    nameOrDefault(), folder, loop, tls, settings.stopSwitch(), replica),
                replica.settings().token());
        replica.start();
        return manager;
      } catch (IOException | RuntimeException e) {
        replica.close();
        throw e;
      }
    }

    private QueueManager open(QueueManager manager, String token) throws IOException {
      folder.withdraw();
      Replica replica = manager.replica;
      if (script != null && replica == null) {
        manager.applyAtStart(script);
      }
      if (address != null) {
        manager.lockToken();
        try {
          // A script that sees the port open must find the token, so that comes first if it can.
          if (address.getPort() != 0 && !address.isUnresolved()) {
            manager.announce(address, token);
          }
          manager.announce(
              manager.loop.listen(address, replica == null ? null : replica.protocol()), token);
        } catch (IOException | RuntimeException e) {
          manager.withdraw();
          throw e;
        }
      }
      RUNNING.add(manager);
      manager.loop.stopped().thenRun(() -> RUNNING.remove(manager));
      return manager;
    }
  }
}
