package io.postern.servers;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The files and ports that a server is set up from. */
final class Installation {
  /** Where the build leaves the servers, the adapters and the renamed application. */
  static final Path SERVERS = Path.of("target", "servers").toAbsolutePath();

  static final Path CONFIGURATION = Path.of("src", "test", "resources").toAbsolutePath();
  static final Path JAKARTA_CLASSES = Path.of("target", "test-classes");
  static final Path JAVAX_CLASSES = SERVERS.resolve("javax-classes");

  private static final String SHOP = "io/postern/servers/shop/";

  private Installation() {}

  static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Packs the shop, with further files by their names in the archive. */
  static void writeWar(Path war, Path classes, Map<String, Path> extras) throws IOException {
    Files.createDirectories(war.getParent());
    try (OutputStream file = Files.newOutputStream(war);
        ZipOutputStream zip = new ZipOutputStream(file);
        Stream<Path> shop = Files.list(classes.resolve(SHOP))) {
      zip.putNextEntry(new ZipEntry("WEB-INF/beans.xml")); // Empty, it turns injection on.
      for (Path each : shop.toList()) {
        add(zip, "WEB-INF/classes/" + SHOP + each.getFileName(), each);
      }
      for (Map.Entry<String, Path> extra : extras.entrySet()) {
        add(zip, extra.getKey(), extra.getValue());
      }
    }
  }

  private static void add(ZipOutputStream zip, String name, Path file) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    Files.copy(file, zip);
  }
}
