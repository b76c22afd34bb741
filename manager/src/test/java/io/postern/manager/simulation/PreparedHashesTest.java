package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.admin.PasswordHasher;
import io.postern.manager.admin.PreparedHashes;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.PasswordHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A follower does the slow part of its start-up script before it has to lead. */
class PreparedHashesTest {
  private int hashings;

  private final PasswordHasher counting =
      new PasswordHasher() {
        @Override
        public boolean matches(String hash, String password) {
          hashings++;
          return PasswordHash.matches(hash, password);
        }

        @Override
        public String newHash(String user, String password) {
          hashings++;
          return PasswordHash.of(password, 1);
        }
      };

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTakeoverHashesNothing(boolean recordsComeLater, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("password"), "from a file\n");
    String script =
        """
        DEFINE USER('same') PASSWORD('one') REPLACE
        DEFINE USER('rotated') PASSWORD('two') REPLACE
        DEFINE USER('filed') PWDFILE('%s') REPLACE
        DEFINE USER('edited') PASSWORD('%%s') REPLACE
        """
            .formatted(file);
    String edited = script.formatted("after") + "DEFINE USER('added') PASSWORD('after')";
    try (World world = new World(folder.resolve("world"), 1)) {
      Node node = world.start("QM1", 1 << 20);
      runAtStart(world, node, script.formatted("before"), counting);
      node.define(ObjectType.USER, "rotated", "PWHASH=" + PasswordHash.of("since", 1));
      world.settle();
      node.cutPower();
      world.settle();
      String unchanged = hashOf(node, "same");

      PreparedHashes prepared = new PreparedHashes(edited, counting, Runnable::run);
      if (recordsComeLater) {
        prepared.start();
      }
      node.core().log().state().entries().forEach(entry -> prepared.apply(entry.record()));
      prepared.start();
      hashings = 0;
      runAtStart(world, node, edited, prepared);

      assertThat(hashings).isZero();
      assertThat(hashOf(node, "same")).isEqualTo(unchanged);
      assertThat(PasswordHash.matches(hashOf(node, "rotated"), "since")).isTrue();
      assertThat(PasswordHash.matches(hashOf(node, "filed"), "from a file")).isTrue();
      assertThat(PasswordHash.matches(hashOf(node, "edited"), "after")).isTrue();
      assertThat(hashOf(node, "added")).isNotEqualTo(hashOf(node, "edited"));
    }
  }

  private static void runAtStart(World world, Node node, String script, PasswordHasher hasher) {
    StringBuilder output = new StringBuilder();
    node.runInCore(
        () ->
            node.core().mqsc().runAtStart(script, hasher, result -> output.append(result.text())));
    world.settle();
    assertThat(output).contains("Syntax errors: 0. Failed: 0.");
  }

  private static String hashOf(Node node, String user) {
    return node.core().catalog().find(ObjectType.USER, user).get(Attribute.PWHASH);
  }
}
