package io.postern.activation;

import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Answers a trigger with listeners on its queue. Any thread may call it. */
public final class Listeners implements TriggerMonitor.Starter {
  private final ListenerSource source;
  private final Limits limits;
  private final String selector;
  private final Map<String, ListenerPool> byQueue = new ConcurrentHashMap<>();
  private final Set<ListenerPool> running = ConcurrentHashMap.newKeySet();
  private volatile boolean stopped;

  /** Finds what makes the listeners of a trigger. */
  @FunctionalInterface
  public interface ListenerSource {
    ListenerFactory find(Trigger trigger) throws JMSException, StartException;
  }

  /**
   * Limits on the listeners of one queue.
   *
   * @param count the most listeners at a time
   * @param idle how long a listener waits for a message before it is closed
   */
  public record Limits(int count, Duration idle) {
    public Limits {
      if (count < 1 || idle.toMillis() < 1) {
        throw new IllegalArgumentException(
            "%s listeners that wait %s can do nothing. Allow at least one, and a millisecond"
                .formatted(count, idle));
      }
    }
  }

  /**
   * Makes a starter for one monitor.
   *
   * @param selector the messages that listeners compete for, or empty for all. The last listener
   *     consumes any other messages, alone, before it is closed.
   */
  public Listeners(ListenerSource source, Limits limits, String selector) {
    this.source = source;
    this.limits = limits;
    this.selector = selector;
  }

  /** A listener that passes its messages to a handler. */
  public static MessageListener of(MessageHandler handler, Session session) {
    return message -> {
      try {
        handler.onMessage(message, session);
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new JMSRuntimeException(e.getMessage(), null, e);
      }
    };
  }

  @Override
  public void run(Trigger trigger, Executor threads) throws Exception {
    ListenerPool fresh = new ListenerPool(trigger, source.find(trigger), limits, selector, threads);
    // With TRIGTYPE(EVERY) more triggers come, for messages that the same listeners will take.
    if (byQueue.merge(trigger.queue(), fresh, (old, next) -> old.isLive() ? old : next) != fresh) {
      return;
    }
    running.add(fresh);
    try {
      if (stopped) {
        fresh.stop();
      }
      fresh.run();
    } finally {
      running.remove(fresh);
      byQueue.remove(trigger.queue(), fresh);
    }
  }

  @Override
  public void stop() {
    stopped = true;
    running.forEach(ListenerPool::stop);
  }
}
