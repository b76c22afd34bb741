package io.postern.manager.trigger;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.QueueListener;
import io.postern.manager.queue.QueueReader;
import io.postern.manager.trigger.TriggerStatus.TriggerState;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.BackOff;
import io.postern.transport.Plural;
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.TriggerMessage;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The trigger of one queue. It is level-triggered: whenever the queue has enough qualifying
 * messages, no consumer and no program on its way, it fires. So no order of puts, gets, rollbacks
 * and crashes can strand a message. It finds those messages by browsing.
 *
 * <p>Owned by the core's thread.
 */
final class QueueTrigger extends QueueReader implements QueueListener {
  /** How long a program has to open its queue, once its trigger message has been consumed. */
  private static final int START_GRACE_MS = 5000;

  private static final int FIRST_RESTART_MS = 500;
  private static final int MAX_BACK_OFF_MS = 60_000;

  private final TriggerSettings settings;
  private final LocalQueue queue;
  private final InitiationQueue initiation;
  private final Scheduler scheduler;
  private final Scheduler.Timer backOff;
  private int found;

  /** Its trigger messages that no monitor has finished with. */
  private int outstanding;

  /** Whether it has fired since a program last opened the queue. */
  private boolean awaitingProgram;

  /** Whether it has fired since the queue was last left with no consumer. */
  private boolean fired;

  /** When it last fired: by the wall clock to show, and by the monotonic one to time TRIGINT. */
  private long firedAtMs;

  private long firedAtMonotonicMs;
  private long timesFired;
  private long removalsWhenFired;
  private int failures;

  /** Whether it has looked at every waiting message since it last began to count. */
  private boolean counted;

  private Set<MessageFilter> monitorsAsked = Set.of();
  private boolean monitorFound;

  /** A state, and its cause. */
  record Finding(TriggerState state, String cause) {}

  QueueTrigger(TriggerSettings settings, InitiationQueue initiation, Scheduler scheduler) {
    super(
        MessageFilter.parseStored(settings.selector()).fromPriority(settings.minPriority()),
        ReadMode.WATCH);
    this.settings = settings;
    this.initiation = initiation;
    this.scheduler = scheduler;
    queue = settings.queue();
    backOff = scheduler.timer(this::waited);
  }

  TriggerSettings settings() {
    return settings;
  }

  TriggerStatus status(String manager) {
    return status(queue, diagnose(manager), timesFired, firedAtMs, failures);
  }

  static TriggerStatus status(
      LocalQueue queue, Finding finding, long timesFired, long firedAtMs, int failures) {
    Definition defined = queue.settings().definition();
    return new TriggerStatus(
        queue.name(),
        defined.text(Attribute.TRIGTYPE),
        defined.get(Attribute.PROCESS),
        defined.get(Attribute.INITQ),
        finding.state(),
        queue.depth(),
        timesFired,
        firedAtMs,
        failures,
        finding.cause());
  }

  private Finding diagnose(String manager) {
    LocalQueue initiationQueue = settings.initiationQueue();
    TriggerMessage message = settings.message();
    if (queue.consumerCount() > 0) {
      return new Finding(TriggerState.SERVED, "");
    } else if (!initiation.isMonitored()) {
      return new Finding(
          TriggerState.NO_MONITOR, "No trigger monitor reads " + initiationQueue.name());
    } else if (!hasMonitor(manager)) {
      return new Finding(
          TriggerState.NO_MONITOR,
          "No monitor of %s takes PROCESS(%s), which has APPLTYPE(%s) and APPLICID('%s')"
              .formatted(
                  initiationQueue.name(),
                  message.process(),
                  message.applicationType(),
                  message.applicationId()));
    } else if (initiationQueue.isFull() && outstanding == 0) {
      return new Finding(
          TriggerState.UNUSABLE, "INITQ(" + initiationQueue.name() + ") is at its MAXDEPTH");
    } else if (backOff.isSet() && failures > 1) {
      return new Finding(
          TriggerState.BACKING_OFF,
          "Its program has consumed nothing in %s starts. See the monitor's log"
              .formatted(failures));
    } else if (awaitingProgram) {
      return new Finding(TriggerState.STARTING, "Its program has not yet opened the queue");
    }
    return counted && wantsMore() && queue.waiting() > 0
        ? new Finding(TriggerState.HELD_BACK, heldBackBy())
        : new Finding(TriggerState.ARMED, "");
  }

  /**
   * Whether a monitor's selector takes its trigger message. It asks again only when they change.
   */
  private boolean hasMonitor(String manager) {
    Set<MessageFilter> filters = initiation.monitorFilters();
    if (!filters.equals(monitorsAsked)) {
      monitorsAsked = filters;
      Envelope sample = settings.encode(new MessageId(0, 0, 0), scheduler.nowMs(), manager);
      monitorFound = filters.stream().anyMatch(one -> one.accepts(sample));
    }
    return monitorFound;
  }

  private String heldBackBy() {
    if (!queue.hasWaitingFrom(settings.minPriority())) {
      return "Every waiting message has a priority below TRIGMPRI(%s)"
          .formatted(settings.minPriority());
    } else if (found == 0 && !settings.selector().isBlank()) {
      return "TRIGSEL selects none of the waiting messages"
          + (settings.minPriority() > 0 ? " that reach TRIGMPRI" : "");
    }
    return "TRIGDPTH(%s) is not reached: it counts %s of %s"
        .formatted(settings.depth(), found, Plural.of(queue.waiting(), "waiting message"));
  }

  void start() {
    initiation.add(this);
    queue.watch(this);
    queue.attach(this);
  }

  void stop() {
    initiation.remove(this);
    queue.unwatch(this);
    queue.detach(this);
    backOff.cancel();
  }

  @Override
  protected boolean wantsMore() {
    return queue.consumerCount() == 0
        && !awaitingProgram
        && !backOff.isSet()
        && !(settings.every() && outstanding > 0)
        && initiation.isMonitored();
  }

  @Override
  protected void deliver(int slot, Envelope message) {
    if (++found >= settings.depth()) {
      fire();
    }
  }

  @Override
  protected void caughtUp() {
    counted = true;
  }

  @Override
  protected void ended(Refusal why) {
    stop();
  }

  private void fire() {
    awaitingProgram = queue.consumerCount() == 0;
    fired = true;
    firedAtMs = scheduler.nowMs();
    firedAtMonotonicMs = scheduler.monotonicMs();
    removalsWhenFired = queue.removals();
    if (initiation.put(this)) {
      outstanding++;
      timesFired++;
    } else {
      waitForProgram();
    }
  }

  /** Counts the queue's messages from the start. */
  private void recount() {
    found = 0;
    counted = false;
    queue.rewind(this);
  }

  private void rearm() {
    awaitingProgram = false;
    backOff.cancel();
    recount();
  }

  @Override
  public void arrived(int priority, @Nullable Envelope message) {
    if (settings.every()) {
      // A message that is only on disk is left to the browse, which strands nothing.
      if (initiation.isMonitored()
          && priority >= settings.minPriority()
          && (message != null ? filter.accepts(message) : settings.selector().isBlank())) {
        fire();
      }
    } else if (awaitingProgram
        && scheduler.monotonicMs() - firedAtMonotonicMs >= settings.intervalMs()) {
      rearm();
    }
  }

  @Override
  public void returned() {
    recount();
  }

  @Override
  public void removed(int slot) {
    if (found > 0 && !awaitingProgram) {
      recount();
    }
  }

  @Override
  public void consumersChanged() {
    if (queue.consumerCount() > 0) {
      awaitingProgram = false;
      backOff.cancel();
      return;
    }
    // A program that leaves with nothing done is started again at once, but only once.
    failures = queue.removals() > removalsWhenFired ? 0 : failures + (fired ? 1 : 0);
    fired = false;
    if (failures > 1) {
      backOff.scheduleWithin(BackOff.delayMs(FIRST_RESTART_MS, failures - 1, MAX_BACK_OFF_MS));
    }
    recount();
  }

  /** A monitor has finished with one of its trigger messages. */
  void consumed() {
    if (--outstanding == 0) {
      if (awaitingProgram) {
        waitForProgram();
      } else {
        recount();
      }
    }
  }

  private void waitForProgram() {
    backOff.scheduleWithin(BackOff.delayMs(START_GRACE_MS, failures + 1, MAX_BACK_OFF_MS));
  }

  private void waited() {
    failures += awaitingProgram ? 1 : 0;
    rearm();
  }

  /** The initiation queue has got its first monitor. */
  void monitorStarted() {
    if (outstanding == 0) {
      rearm();
    } else {
      queue.wake(this);
    }
  }
}
