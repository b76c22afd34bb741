package io.postern.servers;

import static io.postern.servers.Installation.CONFIGURATION;
import static io.postern.servers.Installation.SERVERS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The full profile, whose own Artemis and Netty 4.1 run beside the adapter. */
class WildFlyIT extends ShopScenario {
  private static final Path HOME = SERVERS.resolve("wildfly-" + System.getProperty("wildfly"));
  private static final Pattern PORT = Pattern.compile("(<socket-binding name=.* port=)\"[^\"]+\"");

  @Override
  ProcessBuilder install(Path folder, String url) throws IOException {
    configure(Files.createDirectory(folder.resolve("configuration")));
    String structure = "jboss-deployment-structure.xml";
    Installation.writeWar(
        folder.resolve("deployments/shop.war"),
        Installation.JAKARTA_CLASSES,
        Map.of("WEB-INF/" + structure, CONFIGURATION.resolve("wildfly/" + structure)));
    Files.copy(
        SERVERS.resolve("postern-resource-adapter.rar"), folder.resolve("deployments/postern.rar"));
    ProcessBuilder launcher =
        new ProcessBuilder(
            "sh",
            HOME.resolve("bin/standalone.sh").toString(),
            "--server-config=standalone-full.xml",
            "-b=127.0.0.1",
            "-bmanagement=127.0.0.1",
            "-Djboss.server.base.dir=" + folder,
            "-Dejb.resource-adapter-name=postern.rar",
            "-Dpostern.url=" + url);
    launcher.environment().put("JBOSS_HOME", HOME.toString());
    launcher.environment().put("LAUNCH_JBOSS_IN_BACKGROUND", "1");
    launcher
        .environment()
        .put(
            "JAVA_OPTS",
            SMALL_JVM
                + " -Djava.net.preferIPv4Stack=true"
                + " -DRecoveryEnvironmentBean.periodicRecoveryPeriod=2"
                + " -DRecoveryEnvironmentBean.recoveryBackoffPeriod=1");
    return launcher;
  }

  private void configure(Path configuration) throws IOException {
    try (Stream<Path> files = Files.list(HOME.resolve("standalone/configuration"))) {
      for (Path file : files.toList()) {
        Files.copy(file, configuration.resolve(file.getFileName()));
      }
    }
    Path profile = configuration.resolve("standalone-full.xml");
    String text =
        Files.readString(profile)
            .replace(
                "<subsystem xmlns=\"urn:jboss:domain:resource-adapters:7.1\"/>",
                Files.readString(CONFIGURATION.resolve("wildfly/resource-adapters.xml")));
    Files.writeString(
        profile,
        PORT.matcher(text)
            .replaceAll(
                binding -> {
                  boolean http = binding.group().contains("name=\"http\"");
                  return "$1\"" + (http ? httpPort : Installation.freePort()) + "\"";
                }));
  }

  @Override
  String readyText() {
    return "WFLYSRV0025";
  }
}
