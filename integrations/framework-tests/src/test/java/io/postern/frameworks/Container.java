package io.postern.frameworks;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Deploys an application twice and undeploys it the moment it returns, on a thread that lives on,
 * as a server's workers do. Its arguments are the application's class path, its class, and then its
 * own.
 */
final class Container {
  private static final long PATIENCE_NS = 20_000_000_000L;
  private static final List<String> FAULTS = new CopyOnWriteArrayList<>();

  private Container() {}

  public static void main(String[] arguments) throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String jar : arguments[0].split(File.pathSeparator)) {
      jars.add(Path.of(jar).toUri().toURL());
    }
    List<String> own = List.of(arguments).subList(2, arguments.length);
    List<WeakReference<?>> loaders =
        List.of(deploy(jars, arguments[1], own), deploy(jars, arguments[1], own));
    long beganNs = System.nanoTime();
    while (!loaders.stream().allMatch(loader -> loader.refersTo(null))) {
      if (System.nanoTime() - beganNs > PATIENCE_NS) {
        FAULTS.add("an undeployed class loader is still in memory");
        break;
      }
      System.gc();
      Thread.sleep(20);
    }
    System.out.println("Faults: " + FAULTS);
    System.exit(0);
  }

  @SuppressWarnings("unchecked")
  private static WeakReference<?> deploy(List<URL> jars, String name, List<String> arguments)
      throws Exception {
    Thread worker = Thread.currentThread();
    ClassLoader usual = worker.getContextClassLoader();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Loader loader = new Loader(jars)) {
      worker.setContextClassLoader(loader);
      Class<?> type = loader.loadClass(name);
      ((Consumer<List<String>>) type.getConstructor().newInstance()).accept(arguments);
      return new WeakReference<>(loader);
    } finally {
      worker.setContextClassLoader(usual);
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        // One may be in its last instructions. None may be waiting for more to do.
        if (!before.contains(thread) && thread.getContextClassLoader() instanceof Loader) {
          thread.join(1000);
          if (thread.isAlive()) {
            FAULTS.add("the thread " + thread.getName() + " still runs");
          }
        }
      }
    }
  }

  private static final class Loader extends URLClassLoader {
    private volatile boolean closed;

    Loader(List<URL> jars) {
      super(jars.toArray(URL[]::new), getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (closed) {
        FAULTS.add(Thread.currentThread().getName() + " wanted " + name + " after undeployment");
      }
      return super.findClass(name);
    }

    @Override
    public void close() throws IOException {
      closed = true;
      super.close();
    }
  }
}
