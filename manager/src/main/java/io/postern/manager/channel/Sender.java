package io.postern.manager.channel;

import io.postern.manager.channel.ChannelStatus.State;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Watcher;
import io.postern.manager.turn.Alarm;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.message.Envelope;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sending agent of a channel. It starts when its transmission queue has work, and then keeps
 * the channel up until it is stopped.
 *
 * <p>Owned by the core's thread.
 */
final class Sender implements Watcher, Call.Caller {
  private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
  private static final int FIRST_RETRY_MS = 100;

  private final Surroundings core;
  private final Ledger ledger;
  private final Alarm retry;
  private Definition channel;
  private State state = State.INACTIVE;
  private @Nullable LocalQueue queue;
  private @Nullable Call call;
  private @Nullable Transmitter transmitter;
  private @Nullable Ping ping;
  private boolean held;
  private int failures;
  private long openedAtMs;

  private String error = "";

  Sender(Surroundings core, Definition channel, Ledger ledger) {
    this.core = core;
    this.channel = channel;
    this.ledger = ledger;
    retry = new Alarm(core.scheduler(), this::dial);
  }

  Ledger ledger() {
    return ledger;
  }

  boolean isRunning() {
    return state == State.RUNNING;
  }

  ChannelStatus status() {
    return new ChannelStatus(
        channel.name(),
        "SDR",
        state,
        call == null ? "" : call.peer(),
        call == null ? "" : call.partner(),
        ledger.moved(),
        ledger.confirmed(),
        ledger.inDoubt(),
        error);
  }

  /** Takes up its definition and its transmission queue as they now are. */
  void refresh(Definition definition) {
    LocalQueue named = core.catalog().localQueue(definition.text(Attribute.XMITQ));
    if (!definition.equals(channel) || named != queue) {
      channel = definition;
      watch(named);
      restartIfActive();
      if (held) {
        hold();
      }
    }
    if (state == State.INACTIVE
        && (ledger.inDoubt() > 0 || (queue != null && queue.waiting() > 0))) {
      start();
    }
  }

  void queueChanged(String name) {
    if (channel.is(Attribute.XMITQ, name)) {
      refresh(channel);
    }
  }

  private void watch(@Nullable LocalQueue named) {
    if (queue != null) {
      queue.unwatch(this);
    }
    hangUp();
    queue = named;
    if (named != null) {
      named.watch(this);
    }
  }

  void restartIfActive() {
    if (state != State.INACTIVE && state != State.STOPPED) {
      hangUp();
      state = State.RETRYING;
      start();
    }
  }

  @Override
  public void arrived(int slot, @Nullable Envelope message) {
    returned();
  }

  @Override
  public void returned() {
    if (state == State.INACTIVE) {
      start();
    }
  }

  /** Dials in the next turn, since this may be in the middle of a put. */
  void start() {
    if (held) {
      stop();
      error = "";
    }
    if (state != State.RUNNING && state != State.BINDING) {
      state = State.BINDING;
      failures = 0;
      retry.ringWithin(0);
    }
  }

  void stop() {
    hangUp();
    held = false;
    state = State.STOPPED;
  }

  /**
   * Stops after a restore, but pings its partner to show the operator whether their numbers agree.
   */
  void hold() {
    stop();
    held = true;
    error = heldBecause("Its partner has not yet told its numbers");
    retry.ringWithin(0);
  }

  private String heldBecause(String finding) {
    return "This end was restored from a backup, and waits for START CHANNEL(%s). %s"
        .formatted(channel.name(), finding);
  }

  private void compare(Ping.Answer partner) {
    try {
      ledger.compare(partner.manager(), partner.incarnation(), partner.reached());
      error = heldBecause(partner.manager() + " reports no conflict with its numbers");
    } catch (Refusal mismatch) {
      LOG.warn("Channel {} is held: {}", channel.name(), mismatch.forLog());
      error = mismatch.getMessage();
    }
  }

  private void pingFailed(Refusal why) {
    error = heldBecause("Its partner has not yet told its numbers: " + why.getMessage());
    retry.ringWithin(Scheduler.backOffMs(FIRST_RETRY_MS, ++failures, shortCapMs()));
  }

  private long shortCapMs() {
    return Math.max(FIRST_RETRY_MS, 1000L * channel.number(Attribute.SHORTTMR));
  }

  /** Its definition is gone. */
  void retire() {
    watch(null);
    stop();
  }

  private void dial() {
    if (held) {
      ping = new Ping(core, channel, ledger.confirmed(), this::compare, this::pingFailed);
      ping.start();
      return;
    }
    if (state != State.RETRYING) {
      state = State.BINDING;
    }
    try {
      transmissionQueue();
      call = new Call(core, channel, this);
      call.dial();
    } catch (Refusal refusal) {
      failed(refusal);
    }
  }

  private LocalQueue transmissionQueue() {
    String subject = "Its transmission queue, " + channel.text(Attribute.XMITQ);
    if (queue == null) {
      throw Reason.UNKNOWN_XMIT_Q.because(subject + ", is not defined as a local queue");
    }
    if (!queue.settings().transmits()) {
      throw Reason.XMIT_Q_USAGE_ERROR.because(subject + ", needs USAGE(XMITQ)");
    }
    return queue;
  }

  /** Always the same, so that a reset still on its way over an older link cannot come late. */
  @Override
  public UUID connection() {
    return UUID.nameUUIDFromBytes(
        (core.catalog().incarnation() + channel.name()).getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public OpenChannel welcomed(Welcome welcome) {
    ledger.meet(welcome.manager(), welcome.incarnation());
    return new OpenChannel(
        channel.name(),
        core.catalog().name(),
        core.catalog().incarnation(),
        ledger.confirmed(),
        ledger.isReset(),
        false);
  }

  @Override
  public void opened(ChannelOpened answer, Outbox outbox) {
    String partner = call == null ? "" : call.partner();
    ledger.resume(partner, answer.reached());
    LocalQueue source = transmissionQueue();
    transmitter = new Transmitter(core, channel, source, ledger, answer, outbox, this::failed);
    transmitter.shareClock(call != null && call.sharesClock());
    source.attach(transmitter);
    state = State.RUNNING;
    openedAtMs = core.scheduler().monotonicMs();
    LOG.info("Channel {} is running", channel.name());
    error = "";
  }

  @Override
  public void confirmed(long reached) {
    failures = 0;
    if (transmitter != null) {
      transmitter.confirmed(reached);
    }
  }

  @Override
  public void failed(Refusal why) {
    long shortCapMs = shortCapMs();
    if (state == State.RUNNING && core.scheduler().monotonicMs() - openedAtMs > shortCapMs) {
      failures = 0;
    }
    hangUp();
    if (!why.getMessage().equals(error)) {
      LOG.warn("Channel {} is down: {}", channel.name(), why.forLog());
      error = why.getMessage();
    }
    failures++;
    long longRetries = failures - (long) channel.number(Attribute.SHORTRTY);
    if (longRetries > channel.number(Attribute.LONGRTY)) {
      LOG.error("Channel {} has used up its retries. Run START CHANNEL", channel.name());
      state = State.STOPPED;
      return;
    }
    state = State.RETRYING;
    retry.ringWithin(
        longRetries > 0
            ? Math.max(FIRST_RETRY_MS, 1000L * channel.number(Attribute.LONGTMR))
            : Scheduler.backOffMs(FIRST_RETRY_MS, failures, shortCapMs));
  }

  private void hangUp() {
    retry.cancel();
    if (ping != null) {
      ping.cancel();
      ping = null;
    }
    if (transmitter != null) {
      transmitter.close();
      transmitter = null;
    }
    if (call != null) {
      call.hangUp();
      call = null;
    }
  }
}
