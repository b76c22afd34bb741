package io.postern.replication.jraft;

import com.alipay.sofa.jraft.error.RaftError;
import io.netty.channel.Channel;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.consensus.Consensus;
import io.postern.replication.consensus.StateMachine;
import io.postern.replication.peer.Greeting;
import io.postern.replication.peer.Peers;
import io.postern.store.SpaceWait;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The engine. Entries go straight to JRaft. All else happens on one control thread, which takes a
 * step after each event, and a few times a second.
 */
public final class JRaftConsensus implements Consensus {
  private static final Logger LOG = LoggerFactory.getLogger(JRaftConsensus.class);
  private static final long IDLE_STEP_MS = 500;
  private static final long BUSY_STEP_MS = 10;

  private final ReplicaFolder folder;
  private final StateMachine machine;
  private final SpaceWait space = new SpaceWait();
  private final Membership membership;
  private final Applier applier;
  private final Peers peers;
  private final StatusReader statusReader;

  private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();
  private final Queue<CompletableFuture<Void>> unanswered = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile GroupStatus status;
  private volatile @Nullable RaftServer server;
  private volatile boolean stopping;
  private volatile boolean cutOff;
  private @Nullable Participant participant;

  private JRaftConsensus(ReplicaSettings settings, StateMachine machine) throws IOException {
    this.machine = machine;
    folder = new ReplicaFolder(settings.folder().toAbsolutePath().normalize());
    membership = new Membership(settings, folder, space);
    applier = new Applier(machine, folder.root(), this::wake, this::fail);
    Greeting greeting = membership.greeting();
    peers = new Peers(settings.key(), settings.alwaysTls(), greeting, new PeerEvents());
    statusReader = new StatusReader(membership, peers);
    status = statusReader.read(greeting, null);
  }

  /**
   * Reads a replica's folder. The state machine is not called before {@link #start}.
   *
   * @throws IOException if the folder is damaged, is another replica's, or was removed from its
   *     group
   */
  public static JRaftConsensus open(ReplicaSettings settings, StateMachine machine)
      throws IOException {
    JRaftSetup.load();
    return new JRaftConsensus(settings, machine);
  }

  /**
   * Starts to meet the other replicas, in the background.
   *
   * @param service the thread that serves clients. While it runs no task, this replica does not
   *     lead.
   */
  public void start(Executor service) {
    if (!started.getAndSet(true)) {
      Thread control = new Thread(() -> run(service), "postern-raft-control");
      control.setDaemon(true);
      control.start();
    }
  }

  /** Takes over a connection that begins with {@link Peers#magic}. See {@link Peers#accept}. */
  public void accept(Channel channel) {
    peers.accept(channel);
  }

  @Override
  public void propose(long term, byte[] entry) {
    if (entry.length == 0 || entry.length > Proposals.MAX_ENTRY_BYTES) {
      throw new IllegalArgumentException("An entry cannot have " + entry.length + " bytes.");
    }
    Proposals proposals = applier.proposals();
    if (proposals != null && proposals.term() == term) {
      proposals.add(entry);
    }
  }

  @Override
  public CompletableFuture<Void> handOver(@Nullable ReplicaAddress successor) {
    return command((self, result) -> self.handOver(successor, result));
  }

  @Override
  public CompletableFuture<Void> add(ReplicaAddress replica) {
    return command((self, result) -> self.leadership().add(replica, result));
  }

  @Override
  public CompletableFuture<Void> remove(ReplicaAddress replica) {
    return command((self, result) -> self.leadership().remove(replica, result));
  }

  @Override
  public GroupStatus status() {
    return status;
  }

  private CompletableFuture<Void> command(
      BiConsumer<Participant, CompletableFuture<Void>> command) {
    CompletableFuture<Void> result = new CompletableFuture<>();
    unanswered.add(result);
    unanswered.removeIf(CompletableFuture::isDone);
    events.add(
        () -> {
          try {
            if (participant == null) {
              throw Reason.Q_MGR_NOT_AVAILABLE.because(
                  "This replica has not joined its group yet.");
            }
            command.accept(participant, result);
          } catch (Refusal refusal) {
            result.completeExceptionally(refusal);
          }
        });
    if (stopping) {
      refuse(result);
    }
    return result;
  }

  private static void refuse(CompletableFuture<Void> result) {
    result.completeExceptionally(Reason.Q_MGR_QUIESCING.because("This replica has stopped."));
  }

  private void wake() {
    events.add(() -> {});
  }

  private void fail(Throwable cause) {
    if (!stopping) {
      failure.compareAndSet(null, cause);
      beginToStop();
    }
  }

  /** The control thread itself may be waiting for disk space. */
  private void beginToStop() {
    stopping = true;
    space.stop();
    wake();
  }

  private void run(Executor service) {
    try {
      while (!stopping) {
        Runnable event =
            events.poll(step(service) ? BUSY_STEP_MS : IDLE_STEP_MS, TimeUnit.MILLISECONDS);
        if (event != null) {
          event.run();
        }
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      fail(e);
    }
    stop();
    Throwable cause = failure.get();
    if (cause != null) {
      machine.failed(cause);
    }
  }

  /** Returns whether the next step should come soon. */
  private boolean step(Executor service) throws IOException {
    Set<ReplicaAddress> others = membership.others();
    peers.dial(others);
    membership.step(others.stream().map(peers::greetingOf).filter(Objects::nonNull).toList());
    if (participant == null && membership.mayTakePart()) {
      RaftNode node =
          new RaftNode(membership.identity().peerId(), folder, space, peers, applier, this::fail);
      participant = new Participant(node, applier, peers, membership, events::add, service);
      server = node.start();
    }
    Greeting greeting = membership.greeting();
    peers.announce(greeting);
    GroupStatus before = status;
    status = statusReader.read(greeting, participant == null ? null : participant.node());
    if (StatusReader.differ(before, status)) {
      machine.groupChanged();
    }
    return participant != null && participant.step(status);
  }

  private void stop() {
    try (peers) {
      if (cutOff) {
        peers.close();
      } else {
        // A leader that has removed itself may have yet to tell the others, and its caller.
        peers.announce(membership.greeting());
      }
      for (int left = events.size(); left > 0 && membership.isRemoved(); left--) {
        events.remove().run();
      }
      if (participant != null) {
        participant.node().stop();
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Replication did not stop cleanly.", e);
    } finally {
      unanswered.forEach(JRaftConsensus::refuse);
      stopped.complete(null);
    }
  }

  /** Has a close begin by dropping all connections, so that the other replicas are told nothing. */
  public void cutOff() {
    cutOff = true;
  }

  /** A leader is deposed first. Of the state machine's calls, only {@code failed} may call this. */
  @Override
  public void close() {
    beginToStop();
    if (!started.getAndSet(true)) {
      stop();
    }
    stopped.join();
  }

  private final class PeerEvents implements Peers.Host {
    @Override
    public void greeted(Greeting other) {
      // A refused replica's greeting counts too: it may say that this one has been removed.
      tell(() -> membership.learn(other.group(), other.replicas(), other.replicasIndex()));
    }

    @Override
    public void lost(ReplicaAddress replica) {
      tell(
          () -> {
            if (participant != null) {
              participant.lost(replica);
            }
          });
    }

    private void tell(Runnable event) {
      if (!stopping) {
        events.add(event);
      }
    }

    @Override
    public void serve(ByteBuffer request, Consumer<byte[]> respond) {
      RaftServer current = server;
      if (current == null) {
        respond.accept(
            RaftMessages.encode(RaftMessages.error(RaftError.EBUSY, "This replica is starting")));
      } else {
        current.serve(request, respond);
      }
    }
  }
}
