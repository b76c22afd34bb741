package io.postern.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A plug-in of the program bridge needs only postern-bridge-api. */
class BridgePluginIT {
  private static final long PATIENCE_MS = 60_000;
  private static final String API_JAR =
      Program.root()
          .resolve(
              "bridge-api/target/postern-bridge-api-%s.jar"
                  .formatted(System.getProperty("postern.version")))
          .toString();
  private static final String OBJECTS =
      """
      DEFINE PROCESS(BRIDGE) APPLTYPE(CICS)
      DEFINE PROCESS(BRIDGE.POST) APPLTYPE(JAVA) APPLICID('com.example.Ledger')
      DEFINE QLOCAL(REQUESTS) TRIGGER PROCESS(BRIDGE) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)
      DEFINE QLOCAL(AUDIT)
      """;

  @Test
  void theApiNeedsOnlyTheJdkAndJspecify() {
    String packages = run("jdeps", "-verbose:package", API_JAR);
    assertThat(packages.lines().filter(line -> line.startsWith(" ")))
        .isNotEmpty()
        .allMatch(line -> line.matches(".*-> (java\\.|org\\.jspecify\\.).*"));
  }

  @Test
  void aPluginCompiledAgainstItAloneRunsInTheServer(@TempDir Path folder) throws IOException {
    Path plugins = folder.resolve("plugins");
    run("javac", "-cp", API_JAR, "-d", plugins.toString(), "src/test/resources/plugin/Ledger.java");
    Path services = Files.createDirectories(plugins.resolve("META-INF/services"));
    Files.writeString(
        services.resolve("io.postern.server.bridge.ProgramLink"), "com.example.Ledger");

    try (ServerProcess server =
            new ServerProcess("QM1", folder)
                .mqsc(OBJECTS)
                .options("--plugins", plugins.toString())
                .start();
        JMSContext context = new PosternConnectionFactory(server.url()).createContext()) {
      Queue requests = context.createQueue("REQUESTS");
      Queue replyTo = context.createTemporaryQueue();
      JMSProducer producer = context.createProducer().setJMSReplyTo(replyTo);
      JMSConsumer replies = context.createConsumer(replyTo);

      producer.send(requests, "POST    1234".getBytes(ISO_8859_1));
      assertThat(next(replies)).isEqualTo("POST    done");
      assertThat(next(context.createConsumer(context.createQueue("AUDIT")))).isEqualTo("1234");
      server.program().awaitOutput("The ledger has committed");

      producer.send(requests, "OTHER   1234".getBytes(ISO_8859_1));
      assertThat(next(replies)).endsWith("abended with SHUT: the ledger is closed");
    }
  }

  private static String next(JMSConsumer consumer) {
    return new String(consumer.receiveBody(byte[].class, PATIENCE_MS), ISO_8859_1);
  }

  private static String run(String tool, String... arguments) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    int status = ToolProvider.findFirst(tool).orElseThrow().run(out, out, arguments);
    assertThat(status).as("%s", printed).isZero();
    return printed.toString();
  }
}
