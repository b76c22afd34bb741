package io.postern.server.http;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.http.metrics.Metrics;
import io.postern.server.testing.OpenSsl;
import io.postern.transport.net.CertificateExpiry;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys and certificates as openssl and cert-manager write them. */
@Tag("long")
class PemTest {
  private static final String BY_CA = "-CA ca.crt -CAkey ca.key";

  @TempDir Path folder;
  private OpenSsl openssl;

  @BeforeEach
  void makeSigner() throws Exception {
    openssl = new OpenSsl(folder);
    openssl.issue("ca", "-days 3650");
  }

  private QueueManager start(String keyStore, String privateKey, String password)
      throws IOException {
    return QueueManager.builder("PEM")
        .data(folder.resolve("data"))
        .listen(0)
        .keyStore(folder.resolve(keyStore), password)
        .privateKey(folder.resolve(privateKey))
        .trustStore(folder.resolve("ca.crt"), "")
        .start();
  }

  private void connect(QueueManager manager, String options) throws JMSException {
    String url = manager.url() + "?trustStore=" + folder.resolve("ca.crt") + options;
    new PosternConnectionFactory(url).createConnection().close();
  }

  private Path join(String target, String... parts) throws IOException {
    StringBuilder text = new StringBuilder("\uFEFFBag Attributes\n");
    for (String part : parts) {
      text.append(Files.readString(folder.resolve(part)));
    }
    return Files.writeString(folder.resolve(target), text.toString().replace("\n", "\r\n"));
  }

  private Tls load(String keyStore, String privateKey, String password) {
    return new Tls(
        KeyStores.NONE
            .withKeyStore(folder.resolve(keyStore).toString(), password)
            .withPrivateKey(privateKey.isEmpty() ? "" : folder.resolve(privateKey).toString()));
  }

  @ParameterizedTest
  @CsvSource({
    "genrsa -traditional -out qm.key, RSA PRIVATE KEY",
    "genpkey -algorithm RSA -out qm.key, PRIVATE KEY",
    "ecparam -genkey -name prime256v1 -out qm.key, EC PRIVATE KEY",
    "ecparam -genkey -name secp384r1 -noout -out qm.key, EC PRIVATE KEY",
    "genpkey -algorithm ED25519 -out qm.key, PRIVATE KEY",
    "genpkey -algorithm ED25519 -aes-256-cbc -pass pass:secret -out qm.key, ENCRYPTED PRIVATE KEY"
  })
  void eachFormOfKeyServesTls(String command, String label) throws Exception {
    openssl.run(command);
    openssl.certify("qm", BY_CA + " -passin pass:secret");
    assertThat(folder.resolve("qm.key")).content().contains("BEGIN " + label);

    try (QueueManager manager = start("qm.crt", "qm.key", "secret")) {
      connect(manager, "");
    }
  }

  @Test
  void chainsAreSentAndAClientLogsInWithOneFile() throws Exception {
    openssl.issue("middle", BY_CA);
    openssl.issue("qm", "-CA middle.crt -CAkey middle.key");
    openssl.issue("till", "-CA middle.crt -CAkey middle.key");
    join("qm.pem", "qm.crt", "middle.crt");
    Path till = join("till.pem", "till.key", "till.crt", "middle.crt");

    try (QueueManager manager = start("qm.pem", "qm.key", "")) {
      manager.mqsc(
          "DEFINE USER('till')\nSET CHLAUTH('*') TYPE(SSLPEERMAP) SSLPEER('CN=till') MCAUSER('till')");
      connect(manager, "&keyStore=" + till);
      connect(
          manager,
          "&keyStore=%s&privateKey=%s"
              .formatted(join("crt", "till.crt", "middle.crt"), folder.resolve("till.key")));
      assertThatThrownBy(() -> connect(manager, "")).hasMessageContaining("mapped certificate");
    }
  }

  @Test
  void aRefreshTakesOnlyAWholeRenewalAndMovesTheMetric() throws Exception {
    openssl.issue("qm", BY_CA + " -days 10");
    openssl.issue("new", BY_CA + " -days 90");
    try (QueueManager manager = start("qm.crt", "qm.key", "");
        Metrics metrics = new Metrics(manager)) {
      Files.copy(folder.resolve("new.crt"), folder.resolve("qm.crt"), REPLACE_EXISTING);
      assertThatThrownBy(() -> manager.mqsc("REFRESH SECURITY TYPE(SSL)"))
          .hasMessageContainingAll("not that of the first certificate", "old keys stay");
      connect(manager, "");
      assertThat(daysLeft(metrics, "key", "CN=qm")).isEqualTo(10);

      Files.copy(folder.resolve("new.key"), folder.resolve("qm.key"), REPLACE_EXISTING);
      assertThat(manager.mqsc("REFRESH SECURITY TYPE(SSL)")).contains("Warnings: 0");
      connect(manager, "");
      assertThat(daysLeft(metrics, "key", "CN=new")).isEqualTo(90);
      assertThat(daysLeft(metrics, "trust", "CN=ca")).isEqualTo(3650);
      assertThat(metrics.scrape()).doesNotContain("CN=qm");
    }
  }

  private static long daysLeft(Metrics metrics, String store, String subject) {
    String series =
        "postern_certificate_expiry_timestamp_seconds{qmgr=\"PEM\",store=\"%s\",subject=\"%s\"} "
            .formatted(store, subject);
    String line =
        metrics.scrape().lines().filter(one -> one.startsWith(series)).findAny().orElseThrow();
    double seconds = Double.parseDouble(line.substring(series.length()));
    return Math.round((seconds - Instant.now().getEpochSecond()) / Duration.ofDays(1).toSeconds());
  }

  @Test
  void anExpiredCertificateIsWarnedOfAtARefresh() throws Exception {
    openssl.issue("qm", BY_CA);
    try (QueueManager manager = start("qm.crt", "qm.key", "")) {
      openssl.run("x509 -in qm.crt -days 0 -key qm.key -out expired.crt");
      Files.copy(folder.resolve("expired.crt"), folder.resolve("qm.crt"), REPLACE_EXISTING);

      assertThat(manager.mqsc("REFRESH SECURITY TYPE(SSL)"))
          .contains("warning: The certificate of CN=qm in the key store expired at");
    }
  }

  @ParameterizedTest
  @CsvSource({"365, 30", "40, 10"})
  void theNoticeIsThirtyDaysOrAQuarterOfAShortLife(int lifeDays, int noticeDays) throws Exception {
    openssl.issue("qm", "-days " + lifeDays);
    CertificateExpiry expiry = load("qm.crt", "qm.key", "").expiries().get(0);
    Instant due = expiry.notAfter().minus(Duration.ofDays(noticeDays));

    assertThat(expiry.warning(due.minusSeconds(3600))).isEmpty();
    assertThat(expiry.warning(due.plusSeconds(3600)).orElseThrow()).contains("expires at");
  }

  @Test
  void aFileThatCannotBeUsedIsNamedWithTheCause() throws Exception {
    openssl.issue("qm", "");
    openssl.run("pkcs8 -topk8 -v2 aes-256-cbc -in qm.key -passout pass:secret -out aes.key");
    openssl.run("pkcs8 -topk8 -v2 des3 -in qm.key -passout pass:secret -out des.key");
    openssl.run("ec -aes256 -in qm.key -passout pass:secret -out legacy.key");
    Files.writeString(
        folder.resolve("cut"), Files.readString(folder.resolve("qm.crt")).substring(0, 200));

    assertUnusable("qm.crt", "", "", "qm.crt: it holds no private key");
    assertUnusable("qm.key", "", "", "qm.key: it holds no CERTIFICATE");
    assertUnusable("cut", "qm.key", "", "cut: its CERTIFICATE has no END line");
    assertUnusable("qm.crt", "none", "", "none: it does not exist");
    assertUnusable("qm.crt", "aes.key", "", "password was not given");
    assertUnusable("qm.crt", "aes.key", "wrong", "password of its key is wrong");
    assertUnusable("qm.crt", "des.key", "secret", "openssl pkcs8 -topk8");
    assertUnusable("qm.crt", "legacy.key", "secret", "openssl pkcs8 -topk8");
  }

  private void assertUnusable(String keyStore, String privateKey, String password, String cause) {
    assertThatThrownBy(() -> load(keyStore, privateKey, password)).hasMessageContaining(cause);
  }
}
