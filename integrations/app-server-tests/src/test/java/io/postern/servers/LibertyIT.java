package io.postern.servers;

import static io.postern.servers.Installation.CONFIGURATION;
import static io.postern.servers.Installation.SERVERS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Open Liberty with messaging-3.1. */
class LibertyIT extends ShopScenario {
  record Flavour(String features, String adapter, Path classes) {}

  Flavour flavour() {
    return new Flavour(
        "features-jakarta.xml", "postern-resource-adapter.rar", Installation.JAKARTA_CLASSES);
  }

  @Override
  ProcessBuilder install(Path folder, String url) throws IOException {
    Path server = folder.resolve("servers/shop");
    Installation.writeWar(server.resolve("apps/shop.war"), flavour().classes(), Map.of());
    Files.copy(SERVERS.resolve(flavour().adapter()), server.resolve("postern.rar"));
    Path configuration = CONFIGURATION.resolve("liberty");
    Files.copy(configuration.resolve("server.xml"), server.resolve("server.xml"));
    Files.copy(configuration.resolve(flavour().features()), server.resolve("features.xml"));
    Files.write(
        server.resolve("bootstrap.properties"),
        List.of(
            "http.port=" + httpPort,
            "postern.url=" + url,
            "command.port=-1",
            "com.ibm.ws.logging.console.log.level=INFO"));
    ProcessBuilder launcher =
        new ProcessBuilder("sh", SERVERS.resolve("wlp/bin/server").toString(), "run", "shop");
    launcher.environment().put("WLP_USER_DIR", folder.toString());
    launcher.environment().put("JVM_ARGS", SMALL_JVM);
    return launcher;
  }

  @Override
  String readyText() {
    return "CWWKF0011I";
  }
}
