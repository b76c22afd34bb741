package io.postern.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.server.testing.Ports;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import io.postern.spring.PosternAutoConfiguration;
import jakarta.jms.ConnectionFactory;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.derby.drda.NetworkServerControl;
import org.apache.derby.jdbc.ClientXADataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.messaginghub.pooled.jms.JmsPoolXAConnectionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jms.core.JmsTemplate;

/**
 * Postern and Derby in one transaction, each in its own process, and the coordinator in a third.
 */
@Tag("long")
class NarayanaIT {
  private static final int DATABASE_PORT = Ports.reserve();
  private static final AtomicInteger KEYS = new AtomicInteger();

  @TempDir static Path folder;
  private static ServerProcess server;
  private static Program database;

  @BeforeAll
  static void start() throws SQLException {
    server = new ServerProcess("QM1", folder);
    server.launch();
    startDatabase();
    ClientXADataSource source = Coordinator.database(DATABASE_PORT);
    source.setCreateDatabase("create");
    try (var sql = source.getConnection()) {
      sql.createStatement().execute("create table orders (id varchar(20))");
    }
    server.awaitReady();
  }

  @AfterAll
  static void stop() {
    server.close();
    database.close();
  }

  @ParameterizedTest(name = "{0} killed {1}")
  @CsvSource({
    "postern,     before commit of postern,  '[1, 0]', true",
    "database,    before commit of database, '[0, 1]', true",
    "coordinator, before commit of database, '[0, 1]', true",
    "all,         before commit of postern,  '[1, 1]', true",
    "all,         after prepare of database, '[1, 1]', false"
  })
  void bothRecoverToTheSameOutcome(String victim, String step, String inDoubt, boolean commits)
      throws Exception {
    String key = "K" + KEYS.incrementAndGet();
    ConnectionFactory factory = new PosternConnectionFactory(server.url());
    new JmsTemplate(factory).convertAndSend("IN." + key, key);
    boolean ofPostern = victim.matches("postern|all");
    boolean ofDatabase = victim.matches("database|all");

    try (Program coordinator = coordinator(key, step, key).awaitOutput(Coordinator.PAUSED)) {
      if (ofPostern) {
        server.kill();
      }
      if (ofDatabase) {
        database.close();
      }
      if (victim.matches("postern|database")) {
        coordinator.input("").awaitSuccess();
      }
    }
    if (ofPostern) {
      server.start();
    }
    if (ofDatabase) {
      startDatabase();
    }
    try (Program recovery = coordinator(key, "recover")) {
      assertThat(recovery.awaitSuccess()).contains("In doubt: " + inDoubt, "Left: [0, 0]");
    }

    assertThat(rows(key)).isEqualTo(commits ? 1 : 0);
    assertThat(Texts.on(factory, "OUT." + key)).hasSize(commits ? 1 : 0);
    assertThat(Texts.on(factory, "IN." + key)).hasSize(commits ? 0 : 1);
  }

  @Test
  void theStartersFactoryJoinsAJtaTransaction() throws Exception {
    Coordinator.configure(folder.resolve("own-log"));
    TransactionManager transactions = com.arjuna.ats.jta.TransactionManager.transactionManager();
    JmsPoolXAConnectionFactory pool = new JmsPoolXAConnectionFactory();
    pool.setTransactionManager(transactions);
    XAConnectionFactoryWrapper wrapper =
        xa -> {
          pool.setConnectionFactory(xa);
          return pool;
        };
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(PosternAutoConfiguration.class))
        .withBean(XAConnectionFactoryWrapper.class, () -> wrapper)
        .withPropertyValues("postern.url=" + server.url())
        .run(
            context -> {
              JmsTemplate template = new JmsTemplate(context.getBean(ConnectionFactory.class));
              transactions.begin();
              template.convertAndSend("JTA", "undone");
              transactions.rollback();
              transactions.begin();
              template.convertAndSend("JTA", "done");
              transactions.commit();
            });
    pool.stop();
    assertThat(Texts.on(new PosternConnectionFactory(server.url()), "JTA")).containsExactly("done");
  }

  private static int rows(String key) throws SQLException {
    try (var sql = Coordinator.database(DATABASE_PORT).getConnection();
        var query = sql.prepareStatement("select count(*) from orders where id = ?")) {
      query.setString(1, key);
      ResultSet count = query.executeQuery();
      count.next();
      return count.getInt(1);
    }
  }

  private static void startDatabase() {
    String port = Integer.toString(DATABASE_PORT);
    database =
        java(
                NetworkServerControl.class,
                List.of("start", "-h", "127.0.0.1", "-p", port, "-noSecurityManager"))
            .awaitOutput("ready to accept connections");
  }

  private static Program coordinator(String log, String... more) {
    List<String> arguments = new ArrayList<>(List.of(log, server.url(), DATABASE_PORT + ""));
    arguments.addAll(List.of(more));
    return java(Coordinator.class, arguments);
  }

  private static Program java(Class<?> main, List<String> arguments) {
    String classPath = System.getProperty("java.class.path");
    ProcessBuilder builder =
        Program.java(List.of("-Duser.language=en", "-cp", classPath, main.getName()));
    builder.command().addAll(arguments);
    return new Program(builder.directory(folder.toFile()));
  }
}
