package io.postern.replication.jraft;

import static org.assertj.core.api.Assertions.assertThat;

import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.ErrorResponse;
import com.google.protobuf.Message;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Greeting;
import io.postern.replication.peer.Peers;
import io.postern.replication.peer.ReplicaKey;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RaftServerTest {
  private static final ReplicaAddress SELF = new ReplicaAddress("127.0.0.1", 1);
  private static final PeerId ID = PeerIds.of(SELF, 5);

  @TempDir Path root;

  @Test
  void aReplicaThatCannotSaveItsTermAcknowledgesNothing() throws IOException {
    JRaftSetup.load();
    ReplicaFolder folder = new ReplicaFolder(root.resolve("raft"));
    SpaceWait space = new SpaceWait();
    folder.prepare(space);
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    Applier applier = new Applier(new TestMachine(), root, () -> {}, failure::complete);
    try (Peers peers = unconnectedPeers()) {
      RaftNode node = new RaftNode(ID, folder, space, peers, applier, failure::complete);
      try {
        RaftServer server = node.start();
        assertThat(heartbeat(server, 2)).isInstanceOf(AppendEntriesResponse.class);

        // That fails the sync of the vote file.
        Thread.currentThread().interrupt();
        Message response = heartbeat(server, 3);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(failure).isDone();
        assertThat(response).isInstanceOf(ErrorResponse.class);
        assertThat(heartbeat(server, 3)).isInstanceOf(ErrorResponse.class);
      } finally {
        node.stop();
      }
    }
  }

  private static Message heartbeat(RaftServer server, long term) {
    Message request =
        AppendEntriesRequest.newBuilder()
            .setGroupId("group")
            .setServerId("127.0.0.1:2:5")
            .setPeerId(ID.toString())
            .setTerm(term)
            .setPrevLogIndex(0)
            .setPrevLogTerm(0)
            .setCommittedIndex(0)
            .build();
    CompletableFuture<byte[]> response = new CompletableFuture<>();
    server.serve(ByteBuffer.wrap(RaftMessages.encode(request)), response::complete);
    return RaftMessages.decode(ByteBuffer.wrap(response.join()));
  }

  private Peers unconnectedPeers() throws IOException {
    return new Peers(
        ReplicaKey.read(Files.writeString(root.resolve("key"), TestReplica.KEY)),
        false,
        new Greeting("QM1", SELF, ID.getIdx(), null, List.of(SELF), 0, false, 1, 0),
        new Peers.Host() {
          @Override
          public void greeted(Greeting greeting) {}

          @Override
          public void lost(ReplicaAddress replica) {}

          @Override
          public void serve(ByteBuffer request, Consumer<byte[]> respond) {}
        });
  }
}
