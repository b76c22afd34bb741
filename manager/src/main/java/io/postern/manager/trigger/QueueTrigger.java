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
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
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

  QueueTrigger(TriggerSettings settings, InitiationQueue initiation, Scheduler scheduler) {
    super(
        MessageFilter.parse(settings.selector()).fromPriority(settings.minPriority()),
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

  TriggerStatus status() {
    return status(queue, state(), timesFired, firedAtMs, failures);
  }

  static TriggerStatus status(
      LocalQueue queue, TriggerState state, long timesFired, long firedAtMs, int failures) {
    Definition defined = queue.settings().definition();
    return new TriggerStatus(
        queue.name(),
        defined.text(Attribute.TRIGTYPE),
        defined.get(Attribute.PROCESS),
        defined.get(Attribute.INITQ),
        state,
        queue.depth(),
        timesFired,
        firedAtMs,
        failures);
  }

  private TriggerState state() {
    if (queue.consumerCount() > 0) {
      return TriggerState.SERVED;
    } else if (!initiation.isMonitored()) {
      return TriggerState.NO_MONITOR;
    } else if (backOff.isSet() && failures > 1) {
      return TriggerState.BACKING_OFF;
    }
    return awaitingProgram ? TriggerState.STARTING : TriggerState.ARMED;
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
