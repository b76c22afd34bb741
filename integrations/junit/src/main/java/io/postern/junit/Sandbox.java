package io.postern.junit;

import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.MqscException;
import io.postern.manager.QueueManager;
import io.postern.store.FileTree;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** A throwaway queue manager, and the connections made to it. Any thread may use its factory. */
final class Sandbox {
  private static final String RESOURCE = "classpath:";

  private final QueueManager manager;
  private final PosternXAConnectionFactory factory = new PosternXAConnectionFactory();
  private final Queue<AutoCloseable> opened = new ConcurrentLinkedQueue<>();

  private Sandbox(QueueManager manager) {
    this.manager = manager;
  }

  static Sandbox start(WithQueueManager settings, ClassLoader resources) throws IOException {
    QueueManager.Builder builder = QueueManager.builder(settings.name()).listen(0);
    if (settings.mqsc().length > 0) {
      // Any script turns off creation on first use. Files run singly, so that errors name them.
      builder.mqsc("");
    }
    Path folder = Files.createTempDirectory("postern-junit-");
    QueueManager manager = null;
    try {
      manager = builder.data(folder).start();
      for (String file : settings.mqsc()) {
        run(file, resources, manager);
      }
      Sandbox sandbox = new Sandbox(manager);
      sandbox.factory.setUrl(manager.url() + "?" + settings.options());
      return sandbox;
    } catch (IOException | RuntimeException e) {
      if (manager != null) {
        manager.close();
      }
      FileTree.delete(folder);
      throw e;
    }
  }

  private static void run(String file, ClassLoader resources, QueueManager manager)
      throws IOException {
    try (InputStream in =
        file.startsWith(RESOURCE)
            ? resources.getResourceAsStream(file.replaceFirst(RESOURCE + "/?", ""))
            : new FileInputStream(file)) {
      if (in == null) {
        throw new ExtensionConfigurationException(file + " is not on the test's class path");
      }
      ByteBuffer bytes = ByteBuffer.wrap(in.readAllBytes());
      manager.mqsc(StandardCharsets.UTF_8.newDecoder().decode(bytes).toString());
    } catch (CharacterCodingException e) {
      throw new ExtensionConfigurationException(file + " is not UTF-8 text. Save it as UTF-8", e);
    } catch (MqscException e) {
      throw new ExtensionConfigurationException(file + " failed:\n" + e.getMessage());
    }
  }

  QueueManager manager() {
    return manager;
  }

  /** A factory with all the JMS factory interfaces, which notes what it opens. */
  Object factory() {
    Class<?> type = factory.getClass();
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        type.getInterfaces(),
        (proxy, method, arguments) ->
            method.getName().equals("equals") ? proxy == arguments[0] : forward(method, arguments));
  }

  private Object forward(Method method, Object @Nullable [] arguments) throws Throwable {
    try {
      Object result = method.invoke(factory, arguments);
      if (result instanceof AutoCloseable connection) {
        opened.add(connection);
      }
      return result;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** Connections go first: one that outlived the queue manager would keep trying to reconnect. */
  void close() throws Exception {
    try (manager) {
      for (AutoCloseable connection : opened) {
        connection.close();
      }
    } finally {
      FileTree.delete(manager.dataFolder().path());
    }
  }
}
