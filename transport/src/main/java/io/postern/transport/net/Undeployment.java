package io.postern.transport.net;

import io.netty.util.concurrent.ConcurrentSkipListIntObjMultimap;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.ObjectMethods;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a server unload an application that bundles Postern. The server's threads live on, so no
 * thread-local value of Postern's libraries may stay on them. And no class can be loaded after
 * undeployment, so all work that the last {@code close} starts must finish before that call
 * returns.
 */
public final class Undeployment {
  private static final Logger LOG = LoggerFactory.getLogger(Undeployment.class);
  private static final boolean POSSIBLE =
      !ClassLoader.getSystemClassLoader().equals(Undeployment.class.getClassLoader());

  static {
    if (POSSIBLE) {
      // Loads the class that the finalizer of Netty's default allocator needs after undeployment.
      new ConcurrentSkipListIntObjMultimap<>(-1).forEach(entry -> {});
    }
  }

  /** Work whose libraries keep thread-local values that cannot be removed. */
  public interface IoCallable<T> {
    T call() throws IOException;
  }

  private Undeployment() {}

  /** False if Postern is on the JVM's own class path or module path. */
  public static boolean isPossible() {
    return POSSIBLE;
  }

  /**
   * Removes what Netty has left on the application's thread, as opening a socket or a buffer does.
   */
  static void cleanCallingThread() {
    if (POSSIBLE && !(Thread.currentThread() instanceof FastThreadLocalThread)) {
      FastThreadLocal.removeAll();
    }
  }

  /**
   * JDK 17 keeps, in static method handles, the last classes for which it made a record's methods.
   * Making those methods for a class of the JDK's own displaces Postern's.
   */
  static void cleanRecordCaches() {
    if (POSSIBLE && Runtime.version().feature() == 17) {
      MethodHandle component = MethodHandles.identity(String.class);
      for (String method : List.of("equals", "hashCode", "toString")) {
        try {
          ObjectMethods.bootstrap(
              MethodHandles.lookup(), method, MethodHandle.class, String.class, "value", component);
        } catch (Throwable e) {
          LOG.debug("The JDK may keep this application in memory until the next is deployed", e);
        }
      }
    }
  }

  /** Does the work on a thread that ends with it, if undeployment is possible, and waits. */
  public static <T> T offCallingThread(String threadName, IoCallable<T> work) throws IOException {
    if (!POSSIBLE) {
      return work.call();
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable task =
        () -> {
          try {
            result.complete(work.call());
          } catch (IOException | RuntimeException | Error e) {
            result.completeExceptionally(e);
          }
        };
    new Thread(task, threadName).start();
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
