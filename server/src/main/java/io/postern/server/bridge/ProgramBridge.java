package io.postern.server.bridge;

import io.postern.activation.Listeners;
import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.server.monitor.ProgramUrl;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/**
 * The bridge monitor: it starts bridge tasks for each queue whose process has APPLTYPE(CICS).
 *
 * <p>One thread sets it up.
 */
public final class ProgramBridge {
  private static final int MAX_ACTIVE_QUEUES = 1024;

  private final PosternConnectionFactory factory;
  private final List<ProgramLink> links = new ArrayList<>();
  private String initiationQueue = TriggerMonitor.DEFAULT_QUEUE;
  private ClassLoader loader = ProgramBridge.class.getClassLoader();
  private Listeners.Limits limits = new Listeners.Limits(16, Duration.ofSeconds(1));
  private ProgramUrl url = ProgramUrl.SAME_AS_MONITOR;
  private Duration timeout = Duration.ofSeconds(30);

  public ProgramBridge(PosternConnectionFactory factory) {
    this.factory = factory;
  }

  /** The queue that the request queues name as their INITQ. */
  public ProgramBridge initiationQueue(String name) {
    initiationQueue = name;
    return this;
  }

  /** The most units of work at a time on one request queue. The default is 16. */
  public ProgramBridge maxTasks(int count) {
    limits = new Listeners.Limits(count, limits.idle());
    return this;
  }

  /** The longest that a program may run, or a unit wait for a request. The default is 30 s. */
  public ProgramBridge timeout(Duration time) {
    if (time.toMillis() < 1) {
      throw new IllegalArgumentException("No program can end within " + time + ". Allow more");
    }
    timeout = time;
    return this;
  }

  /** What executables get as POSTERN_URL. The default is the factory's URL. */
  public ProgramBridge programUrl(ProgramUrl source) {
    url = source;
    return this;
  }

  /** Registers a program, which several threads may run at once. */
  public ProgramBridge program(String name, Program program) {
    if (!ProgramRequest.isProgramName(name)) {
      throw new IllegalArgumentException(
          "'" + name + "' cannot name a program. Use 1 to 8 letters, digits or $@#._");
    }
    return link(
        call -> {
          boolean named = call.program().equals(name);
          if (named) {
            program.run(call);
          }
          return named;
        });
  }

  /** Adds a link. Links are asked in the order given, after the process definitions. */
  public ProgramBridge link(ProgramLink link) {
    links.add(link);
    return this;
  }

  /** Where to find the classes that processes name. Links that it offers as services are added. */
  public ProgramBridge plugins(ClassLoader plugins) {
    loader = plugins;
    ServiceLoader.load(ProgramLink.class, plugins).forEach(links::add);
    return this;
  }

  /** Connects, and watches the initiation queue until the monitor is closed. */
  public TriggerMonitor start() throws JMSException {
    List<ProgramLink> added = List.copyOf(links);
    ClassLoader classes = loader;
    ProgramUrl programUrl = url;
    Duration longest = timeout;
    Listeners.ListenerSource tasks =
        trigger -> {
          List<ProgramLink> all = new ArrayList<>(added);
          all.add(0, new DefinedPrograms(trigger, classes, programUrl));
          ProgramBridgeTask task =
              new ProgramBridgeTask(trigger, new ProgramRunner(all, longest, classes), longest);
          return (session, same) -> Listeners.of(task, session);
        };
    return TriggerMonitor.start(
        factory,
        initiationQueue,
        TriggerMonitor.ofTypes(List.of("CICS")),
        MAX_ACTIVE_QUEUES,
        new Listeners(tasks, limits, ProgramBridgeTask.FIRST_REQUESTS));
  }
}
