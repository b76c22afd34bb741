package io.postern.server.replica;

import static io.postern.server.replica.Replicas.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.security.PasswordHash;
import io.postern.server.replica.Replicas.Node;
import io.postern.server.testing.OpenSsl;
import io.postern.server.testing.Program;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator asks of each replica, whether or not it leads. */
@Tag("long")
class RenewAndStopIT {
  @TempDir Path folder;

  private X509Certificate certificateOf(Node node) throws IOException {
    Tls client = new Tls(KeyStores.NONE.withTrustStore(folder.resolve("ca.crt").toString(), ""));
    try (SSLSocket socket =
        (SSLSocket) client.socketFactory(false).createSocket("127.0.0.1", node.port)) {
      return (X509Certificate) socket.getSession().getPeerCertificates()[0];
    }
  }

  @Test
  void aFollowerIsStoppedByWhomeverItsLeaderWouldLet() throws Exception {
    String script =
        """
        DEFINE USER(ROOT) ADMIN(YES) PWHASH('%1$s') REPLACE
        DEFINE USER(BARRED) ADMIN(YES) PWHASH('%1$s') REPLACE
        DEFINE USER(EYE) ADMIN(READONLY) PWHASH('%1$s') REPLACE
        SET CHLAUTH(SYSTEM.DEF.SVRCONN) TYPE(BLOCKUSER) USERLIST('BARRED') ACTION(REPLACE)
        """
            .formatted(PasswordHash.of("sesame", 1));
    Files.writeString(folder.resolve("password"), "sesame");
    try (Replicas group = new Replicas(folder, 3)) {
      group.options.addAll(
          List.of("--mqsc", Files.writeString(folder.resolve("users"), script) + ""));
      group.startAll();
      Node follower = group.followers().get(0);

      patiently()
          .untilAsserted(
              () -> assertThat(stop(group, follower, "BARRED", 1)).contains("BLOCKUSER"));
      patiently()
          .untilAsserted(() -> assertThat(stop(group, follower, "EYE", 1)).contains("ADMIN(YES)"));
      patiently().untilAsserted(() -> stop(group, follower, "ROOT", 0));

      assertThat(follower.process.awaitExit()).isZero();
      assertThat(group.nodes()).filteredOn(node -> node.process.handle().isAlive()).hasSize(2);
    }
  }

  private String stop(Replicas group, Node node, String user, int status) {
    Program stop =
        group.postern(
            "stop",
            "--url",
            "tcp://" + node.address,
            "--user",
            user,
            "--password-file",
            folder + "/password");
    assertThat(stop.awaitExit()).as(stop.output()).isEqualTo(status);
    return stop.output();
  }

  @Test
  void aRefreshReachesEveryReplicaAndAStopOnlyOne() throws Exception {
    OpenSsl openssl = new OpenSsl(folder);
    openssl.issue("ca", "");
    openssl.issue("qm", "-CA ca.crt -CAkey ca.key -set_serial 1");
    try (Replicas group = new Replicas(folder, 3)) {
      group.options.addAll(
          List.of("--key-store", folder + "/qm.crt", "--private-key", folder + "/qm.key"));
      Node leader = group.startAll();
      List<Node> followers = group.allBut(leader);

      openssl.issue("qm", "-CA ca.crt -CAkey ca.key -set_serial 2");
      patiently()
          .untilAsserted(
              () -> leader.command("mqsc").input("REFRESH SECURITY TYPE(SSL)").awaitSuccess());
      for (Node node : group.nodes()) {
        patiently().until(() -> certificateOf(node).getSerialNumber().intValue() == 2);
      }

      Program anonymous = group.postern("stop", "--url", "tcp://" + followers.get(0).address);
      assertThat(anonymous.awaitExit()).as(anonymous.output()).isOne();

      leader.run("stop");
      assertThat(leader.process.awaitExit()).isZero();
      patiently()
          .untilAsserted(
              () ->
                  assertThat(followers.get(0).status().orElseThrow().leader())
                      .isNotNull()
                      .asString()
                      .isNotEqualTo(leader.address));
      // The last one has no majority, and so no leader.
      for (Node node : followers) {
        assertThat(node.process.handle().isAlive()).isTrue();
        node.run("stop");
        assertThat(node.process.awaitExit()).isZero();
      }
    }
  }
}
