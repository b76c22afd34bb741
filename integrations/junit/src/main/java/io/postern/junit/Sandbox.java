package io.postern.junit;

import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.MqscException;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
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
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ParameterResolutionException;

/** A throwaway queue manager, and the connections made to it. Any thread may use its factory. */
final class Sandbox {
  private static final String RESOURCE = "classpath:";

  private final Path folder;
  private final PosternXAConnectionFactory factory = new PosternXAConnectionFactory();
  private final Queue<AutoCloseable> opened = new ConcurrentLinkedQueue<>();
  private @Nullable QueueManager lone;
  private @Nullable LocalGroup group;

  private Sandbox(Path folder) {
    this.folder = folder;
  }

  static Sandbox start(WithQueueManager settings, ClassLoader resources) throws IOException {
    if (settings.replicas() < 1) {
      throw new ExtensionConfigurationException(
          "replicas must be 1 or more, not " + settings.replicas());
    }
    Sandbox sandbox = new Sandbox(Files.createTempDirectory("postern-junit-"));
    try {
      sandbox.factory.setUrl(sandbox.open(settings) + "?" + settings.options());
      for (String file : settings.mqsc()) {
        run(file, resources, sandbox.manager());
      }
      return sandbox;
    } catch (IOException | RuntimeException e) {
      sandbox.stop();
      throw e;
    }
  }

  /** Returns the URL. */
  private String open(WithQueueManager settings) throws IOException {
    // Any script turns off creation on first use. Files run singly, so that errors name them.
    String script = settings.mqsc().length > 0 ? "" : null;
    if (settings.replicas() > 1) {
      group = LocalGroup.start(settings.name(), settings.replicas(), folder, script);
      return group.url();
    }
    QueueManager.Builder builder = QueueManager.builder(settings.name()).listen(0).data(folder);
    lone = (script == null ? builder : builder.mqsc(script)).start();
    return lone.url();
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
    return group != null ? group.leader() : Objects.requireNonNull(lone);
  }

  ReplicaGroup group() {
    if (group == null) {
      throw new ParameterResolutionException(
          "A lone queue manager has no ReplicaGroup. Set replicas = 3");
    }
    return new ReplicaGroup(group);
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
    try {
      for (AutoCloseable connection : opened) {
        connection.close();
      }
    } finally {
      stop();
    }
  }

  private void stop() throws IOException {
    try {
      if (group != null) {
        group.close();
      } else if (lone != null) {
        lone.close();
      }
    } finally {
      FileTree.delete(folder);
    }
  }
}
