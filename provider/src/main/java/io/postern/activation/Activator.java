package io.postern.activation;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs listeners only while their queues have messages.
 *
 * <pre>{@code
 * TriggerMonitor monitor = new Activator(factory).handle("BILLING", this::bill).start();
 * }</pre>
 *
 * <p>One thread sets it up.
 */
public final class Activator {
  private static final int MAX_ACTIVE_QUEUES = 1024;

  private final PosternConnectionFactory factory;
  private final Map<String, ListenerFactory> registered = new LinkedHashMap<>();
  private String initiationQueue = TriggerMonitor.DEFAULT_QUEUE;
  private Listeners.Limits limits = new Listeners.Limits(8, Duration.ofSeconds(2));
  private @Nullable ClassLoader plugins;

  public Activator(PosternConnectionFactory factory) {
    this.factory = factory;
  }

  /** The queue that the triggered queues name as their INITQ. */
  public Activator initiationQueue(String name) {
    initiationQueue = name;
    return this;
  }

  /** The most listeners on one queue at a time. The default is 8; 1 keeps the queue's order. */
  public Activator maxListeners(int count) {
    limits = new Listeners.Limits(count, limits.idle());
    return this;
  }

  /** How long a listener waits for another message before it goes. The default is 2 seconds. */
  public Activator idle(Duration time) {
    limits = new Listeners.Limits(limits.count(), time);
    return this;
  }

  /** Serves the queues that name a process, with a listener of its own for each session. */
  public Activator register(String process, ListenerFactory listeners) {
    if (registered.putIfAbsent(process, listeners) != null) {
      throw new IllegalArgumentException("Process " + process + " is registered already");
    }
    return this;
  }

  /** Serves the queues that name a process, with one handler that the sessions share. */
  public Activator handle(String process, MessageHandler handler) {
    return register(process, (session, trigger) -> Listeners.of(handler, session));
  }

  /** Also serves each process of APPLTYPE(JAVA) whose APPLICID names a listener class. */
  public Activator plugins(ClassLoader loader) {
    plugins = loader;
    return this;
  }

  /** Connects, and watches the initiation queue until the monitor is closed. */
  public TriggerMonitor start() throws JMSException {
    Map<String, ListenerFactory> byProcess = Map.copyOf(registered);
    ClassLoader loader = plugins;
    List<String> served = new ArrayList<>();
    if (!byProcess.isEmpty()) {
      served.add(TriggerMonitor.ofProcesses(byProcess.keySet()));
    }
    if (loader != null) {
      served.add(TriggerMonitor.ofPrograms(List.of("JAVA")));
    }
    if (served.isEmpty()) {
      throw new IllegalStateException("There is nothing to activate. Register a process first");
    }
    Listeners.ListenerSource source =
        trigger -> {
          ListenerFactory listeners = byProcess.get(trigger.process());
          return listeners != null
              ? listeners
              : ListenerClass.load(trigger.definition(), Objects.requireNonNull(loader));
        };
    return TriggerMonitor.start(
        factory,
        initiationQueue,
        String.join(" OR ", served),
        MAX_ACTIVE_QUEUES,
        new Listeners(source, limits, ""));
  }
}
