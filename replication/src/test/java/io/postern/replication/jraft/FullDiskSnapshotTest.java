package io.postern.replication.jraft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.alipay.sofa.jraft.entity.RaftOutter.SnapshotMeta;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class FullDiskSnapshotTest {
  @Test
  void aSnapshotWaitsForSpaceIfTheDiskFillsWhileItIsSaved(@TempDir Path disk) throws Exception {
    assumeTrue(
        run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk.toString()), "needs root");
    try {
      Snapshots snapshots =
          new Snapshots(disk.resolve("snapshots"), JRaftSetup.raftOptions(), new SpaceWait());
      snapshots.init(null);

      SnapshotWriter writer = snapshots.create();
      writer.saveMeta(
          SnapshotMeta.newBuilder().setLastIncludedIndex(7).setLastIncludedTerm(1).build());
      Path filler = disk.resolve("filler");
      assertThatThrownBy(() -> Files.write(filler, new byte[2 << 20]))
          .isInstanceOf(IOException.class);

      FutureTask<Boolean> saving =
          new FutureTask<>(
              () -> {
                writer.close();
                return true;
              });
      new Thread(saving).start();
      assertThatThrownBy(() -> saving.get(300, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      Files.delete(filler);

      saving.get();
      assertThat(disk.resolve("snapshots/snapshot_7")).isNotEmptyDirectory();
    } finally {
      run("umount", "-l", disk.toString());
    }
  }

  private static boolean run(String... command) throws IOException, InterruptedException {
    return new ProcessBuilder(command).start().waitFor() == 0;
  }
}
