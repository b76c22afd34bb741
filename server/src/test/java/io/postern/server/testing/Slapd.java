package io.postern.server.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Debian's OpenLDAP server on loopback. Its TLS port shows ldap.crt, which ca.crt signs. It lets a
 * name without a password bind, as Active Directory does, and hides all entries from the anonymous.
 */
public final class Slapd implements AutoCloseable {
  private static final String CONFIGURATION =
      """
      include /etc/ldap/schema/core.schema
      include /etc/ldap/schema/cosine.schema
      include /etc/ldap/schema/inetorgperson.schema
      include /etc/ldap/schema/nis.schema
      modulepath /usr/lib/ldap
      moduleload back_mdb
      allow bind_anon_dn
      TLSCACertificateFile %1$s/ca.crt
      TLSCertificateFile %1$s/ldap.crt
      TLSCertificateKeyFile %1$s/ldap.key
      TLSVerifyClient %2$s
      database mdb
      suffix "dc=shop"
      directory %1$s
      dbnosync
      access to attrs=userPassword by * auth
      access to * by dn.exact="cn=postern,dc=shop" read by * none
      """;

  public final int port = Ports.reserve();
  public final int tlsPort = Ports.reserve();
  private final Path folder;
  private Program server;

  /** Loads the entries of an LDIF text, under dc=shop. */
  public Slapd(Path folder, String entries, boolean demandsCertificate) throws Exception {
    this.folder = folder;
    OpenSsl openssl = new OpenSsl(folder);
    openssl.issue("ca", "");
    openssl.issue("ldap", "-CA ca.crt -CAkey ca.key");
    Files.writeString(
        folder.resolve("slapd.conf"),
        CONFIGURATION.formatted(folder, demandsCertificate ? "demand" : "never"));
    Files.writeString(folder.resolve("entries.ldif"), entries);
    try (Program loader = run("/usr/sbin/slapadd", "-f", "slapd.conf", "-l", "entries.ldif")) {
      loader.awaitSuccess();
    }
    start();
  }

  private Program run(String... command) {
    return new Program(new ProcessBuilder(command).directory(folder.toFile()));
  }

  public void start() {
    String urls = "ldap://127.0.0.1:%s ldaps://127.0.0.1:%s".formatted(port, tlsPort);
    server = run("/usr/sbin/slapd", "-f", "slapd.conf", "-h", urls, "-d", "none");
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), tlsPort).close());
  }

  public void stop() {
    server.kill();
  }

  @Override
  public void close() {
    server.close();
  }
}
