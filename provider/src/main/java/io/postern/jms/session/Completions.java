package io.postern.jms.session;

import io.postern.jms.error.Errors;
import jakarta.jms.CompletionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls the completion listeners of a session, in the order of its sends, on a thread that exists
 * only while there is such work. Any thread may call it.
 */
final class Completions {
  private static final Logger LOG = LoggerFactory.getLogger(Completions.class);
  private static final int IDLE_SECONDS = 2;

  private final AtomicInteger outstanding = new AtomicInteger();
  private @Nullable ThreadPoolExecutor executor;
  private volatile @Nullable Thread listenerThread;

  void add(Runnable awaitSend, Message message, CompletionListener listener) {
    outstanding.incrementAndGet();
    executor().execute(() -> complete(awaitSend, message, listener));
  }

  private synchronized ThreadPoolExecutor executor() {
    if (executor == null) {
      executor =
          new ThreadPoolExecutor(
              1,
              1,
              IDLE_SECONDS,
              TimeUnit.SECONDS,
              new LinkedBlockingQueue<>(),
              task -> {
                Thread thread = new Thread(task, "postern-completions");
                listenerThread = thread;
                return thread;
              });
      executor.allowCoreThreadTimeOut(true);
    }
    return executor;
  }

  private void complete(Runnable awaitSend, Message message, CompletionListener listener) {
    try {
      Errors.run(awaitSend);
      call(() -> listener.onCompletion(message), message);
    } catch (JMSException e) {
      call(() -> listener.onException(message, e), message);
    } finally {
      outstanding.decrementAndGet();
    }
  }

  private static void call(Runnable callback, Message message) {
    try {
      callback.run();
    } catch (Throwable e) {
      LOG.warn("A CompletionListener failed on {}", message, e);
    }
  }

  /** Whether this thread is inside one of the listeners. */
  boolean isOnListenerThread() {
    return Thread.currentThread().equals(listenerThread);
  }

  boolean areOutstanding() {
    return outstanding.get() > 0;
  }

  void checkNotInListener(String action) throws JMSException {
    if (isOnListenerThread()) {
      throw new IllegalStateException("A CompletionListener cannot " + action);
    }
  }

  void awaitAll() {
    while (areOutstanding()) {
      CompletableFuture.runAsync(() -> {}, executor()).join();
    }
  }

  void close() {
    awaitAll();
    synchronized (this) {
      if (executor != null) {
        executor.shutdown();
        executor = null;
      }
    }
  }
}
