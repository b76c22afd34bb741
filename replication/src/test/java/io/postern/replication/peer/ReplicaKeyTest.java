package io.postern.replication.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaKeyTest {
  private static final String KEY = "0123456789abcdef0123456789abcdef";

  @TempDir Path root;

  private String signature(byte[] file) throws Exception {
    return ReplicaKey.read(Files.write(root.resolve("key"), file)).adminToken();
  }

  @Test
  void aKeyIsTheSameHoweverItWasSaved() throws Exception {
    String expected = signature(KEY.getBytes(StandardCharsets.UTF_8));
    for (String text : List.of(KEY + "\n", KEY + "\r\n", "\uFEFF" + KEY + " \r\n\r\n")) {
      assertThat(signature(text.getBytes(StandardCharsets.UTF_8))).isEqualTo(expected);
    }
    assertThat(signature(("\uFEFF" + KEY + "\r\n").getBytes(StandardCharsets.UTF_16LE)))
        .isEqualTo(expected);
    assertThat(signature((KEY + "0").getBytes(StandardCharsets.UTF_8))).isNotEqualTo(expected);
  }

  @Test
  void aShortOrMissingKeyIsRefused() {
    assertThatThrownBy(() -> signature((KEY.substring(1) + "\n").getBytes(StandardCharsets.UTF_8)))
        .hasMessageContaining("too short");
    assertThatThrownBy(() -> ReplicaKey.read(root.resolve("none")))
        .hasMessageContaining("no such file");
  }
}
