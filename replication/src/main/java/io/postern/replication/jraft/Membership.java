package io.postern.replication.jraft;

import com.alipay.sofa.jraft.entity.RaftOutter.SnapshotMeta;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Greeting;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Founds or joins a group, and keeps track of its members. Only the leader learns the list from the
 * log. The others hear it in greetings, which also reach a replica that Raft has dropped. The
 * control thread owns it.
 */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final long FIRST_INDEX = 1;

  private final ReplicaSettings settings;
  private final ReplicaFolder folder;
  private final SpaceWait space;
  private Identity identity;
  private Identity saved;

  Membership(ReplicaSettings settings, ReplicaFolder folder, SpaceWait space) throws IOException {
    this.space = space;
    this.settings = settings;
    this.folder = folder;
    Identity stored = folder.readIdentity();
    identity = stored == null ? Identity.fresh(settings) : stored;
    saved = identity;
    if (!identity.name().equals(settings.name()) || !identity.address().equals(settings.self())) {
      throw new IOException(
          "%s holds the replica %s of the queue manager %s, so it cannot be started as the replica %s of %s."
              .formatted(
                  folder.root(),
                  identity.address(),
                  identity.name(),
                  settings.self(),
                  settings.name()));
    }
    requireMember();
  }

  Identity identity() {
    return identity;
  }

  Greeting greeting() {
    return new Greeting(
        identity.name(),
        identity.address(),
        identity.incarnation(),
        identity.group(),
        identity.members(),
        identity.membersIndex(),
        identity.group() == null && settings.seed().hasData(),
        settings.level(),
        settings.freeBytes().getAsLong());
  }

  Set<ReplicaAddress> others() {
    Set<ReplicaAddress> others = new TreeSet<>(identity.members());
    if (!isListAccepted()) {
      others.addAll(settings.replicas());
    }
    others.remove(identity.address());
    return others;
  }

  /** Whether this replica has joined a group, and was started with a list that fits it. */
  boolean mayTakePart() {
    return identity.group() != null && isListAccepted();
  }

  private boolean isListAccepted() {
    return identity.startedWith().equals(settings.replicas());
  }

  /** Why it may not take part, or null if only other replicas keep it waiting. */
  @Nullable String objectionToList() {
    return isListAccepted()
        ? null
        : "--replicas %s is neither the list that this replica was last started with (%s) nor the group's (%s)."
            .formatted(
                ReplicaAddress.join(settings.replicas()),
                ReplicaAddress.join(identity.startedWith()),
                ReplicaAddress.join(identity.members()));
  }

  /** Takes note of a committed list, if it is the newest yet. */
  void learn(@Nullable UUID group, List<ReplicaAddress> members, long index) {
    if (group != null && group.equals(identity.group()) && index > identity.membersIndex()) {
      identity = identity.inGroup(group, members, index);
    }
  }

  /**
   * Acts on the greetings of the replicas that are connected.
   *
   * @throws IOException if this replica must stop
   */
  void step(List<Greeting> met) throws IOException {
    if (identity.group() == null) {
      form(met);
      return;
    }
    met.forEach(other -> learn(other.group(), other.replicas(), other.replicasIndex()));
    if (identity.members().equals(settings.replicas())) {
      identity = identity.restartedWith(settings.replicas());
    }
    save();
    requireMember();
    // The list may have changed while this replica was away, so only another can say it is wrong.
    if (!isListAccepted() && met.stream().anyMatch(other -> other.group() != null)) {
      throw new IOException(objectionToList());
    }
  }

  private void save() {
    try {
      if (!identity.equals(saved)) {
        folder.writeIdentity(identity);
        saved = identity;
      }
    } catch (IOException e) {
      // The disk may be full. The list would be learned again after a restart.
      LOG.debug("The replica list could not be saved yet.", e);
    }
  }

  boolean isRemoved() {
    return !identity.members().contains(identity.address());
  }

  private void requireMember() throws IOException {
    if (isRemoved()) {
      throw new IOException(
          "The replica %s has been removed from its group, which is now %s. To use it again, add it to the group and start it with an empty data folder."
              .formatted(identity.address(), ReplicaAddress.join(identity.members())));
    }
  }

  private void form(List<Greeting> met) throws IOException {
    for (Greeting other : met) {
      UUID group = other.group();
      if (group != null) {
        folder.prepare(space);
        enter(identity.inGroup(group, other.replicas(), other.replicasIndex()));
        return;
      }
    }
    // An absent replica may be all that is left of a group, whose other disks were lost.
    boolean allMet = met.size() == identity.members().size() - 1;
    boolean first = identity.members().get(0).equals(identity.address());
    if (allMet
        && (settings.seed().hasData() || (first && met.stream().noneMatch(Greeting::hasData)))) {
      folder.prepare(space);
      saveFirstSnapshot();
      enter(identity.inGroup(UUID.randomUUID(), identity.members(), FIRST_INDEX));
    }
  }

  private void enter(Identity member) throws IOException {
    folder.writeIdentity(member);
    identity = member;
    saved = member;
  }

  /** The founder is the only voter until the others have this snapshot. */
  private void saveFirstSnapshot() throws IOException {
    SnapshotMeta.Builder meta =
        SnapshotMeta.newBuilder()
            .setLastIncludedIndex(FIRST_INDEX)
            .setLastIncludedTerm(VoteFile.FIRST_TERM)
            .addPeers(identity.peerId().toString());
    others().forEach(other -> meta.addLearners(PeerIds.of(other, PeerIds.FOUNDING).toString()));
    SnapshotWriter snapshot =
        new Snapshots(folder.snapshots(), JRaftSetup.raftOptions(), space).create();
    if (snapshot == null) {
      throw new IOException("Cannot create a snapshot in " + folder.snapshots() + ".");
    }
    try {
      Snapshots.addFiles(
          snapshot, settings.seed().snapshot().apply(Path.of(snapshot.getPath())).get());
    } catch (ExecutionException e) {
      throw new IOException("Cannot save the group's first snapshot: " + e.getCause(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("The group's first snapshot was interrupted.", e);
    }
    snapshot.saveMeta(meta.build());
    snapshot.close();
  }
}
