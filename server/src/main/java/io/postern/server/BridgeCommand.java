package io.postern.server;

import io.postern.jms.PosternConnectionFactory;
import io.postern.server.messages.OperatorConnection;
import io.postern.server.migration.ForeignProvider;
import io.postern.server.migration.JmsBridge;
import io.postern.server.migration.ObjectMessagePolicy;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the JMS bridge until the process is told to end, or a message cannot be moved. */
@Command(
    name = "bridge",
    description = {
      "Move messages to and from another JMS provider.",
      "No persistent message is lost. After a failure, the current batch can arrive again."
    })
final class BridgeCommand implements Callable<Integer> {
  private static final int MAX_BATCH = 10_000;

  @Mixin private ManagerOptions manager = new ManagerOptions();

  @Option(
      names = "--jndi",
      paramLabel = "FILE",
      required = true,
      description = "The other provider's jndi.properties.")
  private Path jndi = Path.of("");

  @Option(
      names = "--class-path",
      paramLabel = "PATH",
      required = true,
      description =
          "The other provider's client jars, or folders of them, joined as in java's own class path.")
  private String classPath = "";

  @Option(
      names = "--factory",
      paramLabel = "NAME",
      description = "The JNDI name of the other provider's factory. Default: ${DEFAULT-VALUE}.")
  private String factoryName = "ConnectionFactory";

  @Option(
      names = "--in",
      paramLabel = "JNDI=QUEUE",
      description =
          "Move from the other provider's queue of that JNDI name to Postern. Repeat it for more.")
  private List<String> inbound = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "QUEUE=JNDI",
      description =
          "Move from Postern's queue to the other provider's destination. Repeat it for more.")
  private List<String> outbound = new ArrayList<>();

  @Option(names = "--batch", description = "Most messages to a commit. Default: ${DEFAULT-VALUE}.")
  private int batch = 100;

  @Option(
      names = "--allow-classes",
      paramLabel = "PATTERNS",
      description = "What an ObjectMessage may hold, as java.lang.*,com.example.**. Default: none.")
  private @Nullable String allowedClasses;

  @Override
  public Integer call() throws Exception {
    if (inbound.isEmpty() && outbound.isEmpty()) {
      throw new IllegalArgumentException("there is nothing to move. Give --in or --out");
    }
    if (batch < 1 || batch > MAX_BATCH) {
      throw new IllegalArgumentException("--batch is " + batch + ". Give 1 to " + MAX_BATCH);
    }
    ObjectMessagePolicy objects = ObjectMessagePolicy.install(allowedClasses);
    // Log in first, so that the password prompt and any login error come before a route opens.
    manager.login();
    JmsBridge bridge =
        new JmsBridge(
            this::postern,
            this::deadLetterQueue,
            new ForeignProvider(jndi, ClassPath.parse(classPath), factoryName),
            objects,
            batch);
    // An LDAP name may contain equals signs, so split at the one next to Postern's name.
    for (String route : inbound) {
      int equals = checked("--in", route, route.lastIndexOf('='));
      bridge.inbound(route.substring(0, equals), route.substring(equals + 1));
    }
    for (String route : outbound) {
      int equals = checked("--out", route, route.indexOf('='));
      bridge.outbound(route.substring(0, equals), route.substring(equals + 1));
    }
    bridge.start();
    Runtime.getRuntime().addShutdownHook(new Thread(bridge::stop, "postern-shutdown"));
    System.out.println("The bridge is moving messages: " + bridge);
    bridge.awaitFailure();
    return ExitCode.SOFTWARE;
  }

  private static int checked(String option, String route, int equals) {
    if (equals < 1 || equals == route.length() - 1) {
      throw new IllegalArgumentException(option + " is '" + route + "'. Write it as FROM=TO");
    }
    return equals;
  }

  private String deadLetterQueue() throws IOException {
    try (OperatorConnection connection = manager.connect()) {
      return connection.deadLetterQueue().name();
    }
  }

  /** The JMS bridge reconnects both its endpoints itself, so the client's reconnection is off. */
  private Connection postern() throws IOException, JMSException {
    PosternConnectionFactory connections =
        manager.login().factory("&application=postern-bridge&reconnectMs=0");
    connections.setAllowedClasses(allowedClasses);
    return connections.createConnection();
  }
}
