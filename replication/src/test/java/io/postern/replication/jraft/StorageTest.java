package io.postern.replication.jraft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alipay.sofa.jraft.entity.LocalFileMetaOutter.LocalFileMeta;
import com.alipay.sofa.jraft.entity.LogEntry;
import com.alipay.sofa.jraft.entity.LogId;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageTest {
  private static final PeerId VOTER = PeerIds.of(new ReplicaAddress("fe80::1%eth0", 1414), 77);

  @TempDir Path root;

  @BeforeEach
  void setUpJRaft() {
    JRaftSetup.load();
  }

  @Test
  void aVoteSurvivesDamageToEitherCopyButNotToBoth() throws IOException {
    Path path = root.resolve("vote");
    VoteFile.create(path);
    try (VoteFile file = new VoteFile(path, error -> {})) {
      assertThat(file.setTermAndVotedFor(9, VOTER)).isTrue();
    }
    byte[] intact = Files.readAllBytes(path);
    for (int at : new int[] {10, 4096 + 10}) {
      byte[] damaged = intact.clone();
      damaged[at]++;
      try (VoteFile file = new VoteFile(Files.write(path, damaged), error -> {})) {
        assertThat(file.getTerm()).isEqualTo(9);
        assertThat(PeerIds.addressOf(file.getVotedFor()).host()).isEqualTo("fe80::1%eth0");
        assertThat(file.getVotedFor()).isEqualTo(VOTER);
      }
    }
    Files.write(path, new byte[intact.length]);
    assertThatThrownBy(() -> new VoteFile(path, error -> {}))
        .hasMessageContaining("vote is damaged");
  }

  @Test
  void entriesKeepTheirFormat() {
    byte[] data = {1, 0, 0, 0, 0, 0, 0, 0, 3, 42};
    assertThat(StoredEntry.decode(8, data).getData().array()).containsExactly(42);
    assertThat(StoredEntry.encode(StoredEntry.decode(8, data))).isEqualTo(data);

    byte[] joint =
        "\2\0\0\0\0\0\0\0\3a:1:5,b:1:6,c:1/learner\na:1:5".getBytes(StandardCharsets.UTF_8);
    LogEntry entry = StoredEntry.decode(8, joint);
    assertThat(entry.getId()).isEqualTo(new LogId(8, 3));
    assertThat(entry.getPeers()).containsExactly(new PeerId("a", 1, 5), new PeerId("b", 1, 6));
    assertThat(entry.getLearners()).containsExactly(new PeerId("c", 1, PeerIds.ADDED));
    assertThat(entry.getOldPeers()).containsExactly(new PeerId("a", 1, 5));
    assertThat(StoredEntry.encode(entry)).isEqualTo(joint);
  }

  @Test
  void anIdentityKeepsItsFormatAndALaterOneIsRefused() throws IOException {
    String text =
        """
        format=1
        name=QM1
        address=[::1]:1
        incarnation=5
        startedWith=[::1]:1,b:1
        group=00000000-0000-0001-0000-000000000002
        members=[::1]:1,c:1
        membersIndex=9
        """;
    Path file = Files.writeString(root.resolve("identity"), text);
    assertThat(Identity.read(file).toText()).isEqualTo(text);
    Files.writeString(file, text.replace("format=1", "format=2"));
    assertThatThrownBy(() -> Identity.read(file)).hasMessageContaining("newer release");
    Files.writeString(file, text.substring(0, 40));
    assertThatThrownBy(() -> Identity.read(file)).hasMessageContaining("is damaged");
  }

  @Test
  void aReceivedFileThatIsShortIsNotListed() throws IOException {
    Snapshots snapshots = new Snapshots(root, JRaftSetup.raftOptions(), new SpaceWait());
    SnapshotWriter received = snapshots.create(false);
    Message twoBytes = LocalFileMeta.newBuilder().setUserMeta(ByteString.copyFromUtf8("2")).build();
    for (int length = 1; length <= 2; length++) {
      Files.write(Path.of(received.getPath(), "file" + length), new byte[length]);
      received.addFile("file" + length, twoBytes);
    }
    assertThat(received.listFiles()).containsExactly("file2");
  }

  @Test
  void aDamagedMessageIsReadOrBecomesAnError() {
    Message request =
        TimeoutNowRequest.newBuilder()
            .setGroupId("g")
            .setServerId("a:1")
            .setPeerId("b:1")
            .setTerm(4)
            .build();
    assertThat(RaftMessages.decode(ByteBuffer.wrap(RaftMessages.encode(request))))
        .isEqualTo(request);
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      byte[] bytes = RaftMessages.encode(request);
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      assertThat(
              RaftMessages.decode(ByteBuffer.wrap(bytes, 0, random.nextInt(bytes.length + 1)))
                  .isInitialized())
          .isTrue();
    }
  }
}
