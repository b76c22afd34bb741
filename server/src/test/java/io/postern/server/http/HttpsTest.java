package io.postern.server.http;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.QueueManager;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpsTest {
  private static final String SECRET = "changeit";

  @TempDir Path folder;

  private Process makeKey(String name) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC"));
    command.addAll(List.of("-keystore", name, "-dname", "CN=" + name, "-storepass", SECRET));
    command.addAll(List.of("-ext", "san=ip:127.0.0.1"));
    return new ProcessBuilder(command).directory(folder.toFile()).start();
  }

  private SSLContext trusting(String name) throws IOException, GeneralSecurityException {
    TrustManagerFactory signers = TrustManagerFactory.getInstance("PKIX");
    signers.init(KeyStore.getInstance(folder.resolve(name).toFile(), SECRET.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, signers.getTrustManagers(), null);
    return context;
  }

  @Test
  void aKeyStoreTurnsOnHttpsAndARefreshRenewsItsCertificate() throws Exception {
    for (Process tool : List.of(makeKey("old"), makeKey("new"))) {
      assertThat(tool.waitFor()).isZero();
    }
    Path keys = Files.copy(folder.resolve("old"), folder.resolve("keys"));
    try (Served served =
        new Served(
            QueueManager.builder("HTTPS").data(folder.resolve("data")).keyStore(keys, SECRET))) {
      assertThat(URI.create(served.web.url())).hasScheme("https");
      served.trust(trusting("new"));
      assertThatThrownBy(() -> served.send("GET /health", ""))
          .cause()
          .isInstanceOf(SSLHandshakeException.class);

      served.trust(trusting("old"));
      assertThat(
              served.tryLogin("", served.token()).headers().firstValue("Set-Cookie").orElseThrow())
          .endsWith("; Secure");
      String[] session = served.logIn("", served.token());
      Files.copy(folder.resolve("new"), keys, REPLACE_EXISTING);
      Map<String, String> refresh = Map.of("script", "REFRESH SECURITY TYPE(SSL)");
      assertThat(served.send("POST /api/mqsc", refresh, session).body()).contains("\"failures\":0");

      served.trust(trusting("new"));
      assertThat(served.send("GET /api/queues", "", session).statusCode()).isEqualTo(200);
    }
  }
}
