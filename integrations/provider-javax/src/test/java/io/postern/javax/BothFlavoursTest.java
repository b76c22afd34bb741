package io.postern.javax;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.jms.JMSContext;
import javax.jms.Message;
import javax.jms.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BothFlavoursTest {
  @Test
  void aJakartaApplicationAnswersAJavaxOne(@TempDir Path data) throws Exception {
    try (QueueManager manager = QueueManager.builder("QM1").data(data).listen(0).start();
        JMSContext context = new PosternConnectionFactory(manager.url()).createContext();
        URLClassLoader jakarta = withoutTheJavaxClient()) {
      Queue replies = context.createTemporaryQueue();
      context
          .createProducer()
          .setJMSReplyTo(replies)
          .setProperty("amount", 42L)
          .send(context.createQueue("REQUESTS"), "café");

      @SuppressWarnings("unchecked")
      Consumer<String> responder =
          (Consumer<String>)
              jakarta.loadClass(JakartaResponder.class.getName()).getConstructor().newInstance();
      responder.accept(manager.url());

      Message reply = context.createConsumer(replies).receive(30_000);
      assertThat(reply.getBody(String.class)).isEqualTo("café 42 from 3.1");
      assertThat(context.getMetaData().getJMSVersion()).isEqualTo("2.0");
    }
  }

  /** The two clients have the same class names, and the javax one comes first on the path. */
  private static URLClassLoader withoutTheJavaxClient() throws Exception {
    URL javax = PosternConnectionFactory.class.getProtectionDomain().getCodeSource().getLocation();
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    path.remove(javax);
    return new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }
}
