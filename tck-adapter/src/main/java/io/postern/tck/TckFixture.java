package io.postern.tck;

import com.sun.ts.lib.util.TestUtil;
import io.postern.manager.security.PasswordHash;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each TCK test the objects that it expects, on a queue manager of its own, since the tests
 * leave subscriptions behind. The test's thread owns them, so that tests can run side by side.
 */
public final class TckFixture implements BeforeEachCallback {
  private static final String USER = "j2ee";
  private static final String PASSWORD = "j2ee";
  private static final int HASH_ROUNDS = 10;
  private static final List<String> QUEUES =
      List.of("MY_QUEUE", "MY_QUEUE2", "Q2", "testQ0", "testQ1", "testQ2", "testQueue2");
  private static final List<String> TOPICS =
      List.of("MY_TOPIC", "MY_TOPIC2", "testT0", "testT1", "testT2");
  private static final ThreadLocal<Context> CONTEXT = new ThreadLocal<>();

  /** JUnit makes this through its service loader. */
  public TckFixture() {}

  /** Sets what the TCK reads once for the whole JVM. */
  static void configureTck() {
    System.setProperty("platform.mode", "standalone");
    System.setProperty("vehicle", "standalone");
    System.setProperty("jms_timeout", "1000");
    System.setProperty("user", USER);
    System.setProperty("password", PASSWORD);
    TestUtil.getProperties()
        .setProperty("porting.ts.jmsObjects.class.1", TckObjects.class.getName());
    // Logs to standard output. The harness's own set-up would listen on every interface.
    TestUtil.iWhereAreWe = TestUtil.VM_JAVATEST;
  }

  static Context context() {
    return Objects.requireNonNull(CONTEXT.get(), "This thread runs no TCK test");
  }

  @Override
  @SuppressWarnings("BanJNDI") // The context is a map in memory.
  public void beforeEach(ExtensionContext test) throws IOException, NamingException {
    ScratchManager scratch = ScratchManager.start(definitions());
    // JUnit closes what it stores when the test ends.
    test.getStore(ExtensionContext.Namespace.GLOBAL).put(ScratchManager.class, scratch);
    CONTEXT.set(new InitialContext(bindings(scratch)));
  }

  private static String definitions() {
    StringBuilder script = new StringBuilder();
    QUEUES.forEach(queue -> script.append("DEFINE QLOCAL('%s')\n".formatted(queue)));
    return script
        + "DEFINE USER('%s') PWHASH('%s')".formatted(USER, PasswordHash.of(PASSWORD, HASH_ROUNDS));
  }

  private static Properties bindings(ScratchManager scratch) {
    Client client = Client.chosen();
    String url = scratch.url() + client.login(USER, PASSWORD);
    Properties jndi = new Properties();
    jndi.setProperty(Context.INITIAL_CONTEXT_FACTORY, client.contextFactory());
    jndi.setProperty("connectionFactory.MyConnectionFactory", url);
    jndi.setProperty("connectionFactory.MyQueueConnectionFactory", url);
    jndi.setProperty("connectionFactory.MyTopicConnectionFactory", url);
    jndi.setProperty(
        "connectionFactory.DURABLE_SUB_CONNECTION_FACTORY", url + client.clientId("cts"));
    QUEUES.forEach(queue -> jndi.setProperty("queue." + queue, queue));
    TOPICS.forEach(topic -> jndi.setProperty("topic." + topic, topic));
    return jndi;
  }
}
