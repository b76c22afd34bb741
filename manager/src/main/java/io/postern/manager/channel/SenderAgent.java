package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.QueueListener;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.BackOff;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sending agent of a channel. It starts when its transmission queue has messages, and then
 * keeps the channel up until it is stopped.
 *
 * <pre>
 * INACTIVE -> BINDING    a message is waiting or in doubt
 * BINDING  -> RUNNING    the partner opens the channel
 * RETRYING -> RUNNING    a retry opens the channel
 * active   -> RETRYING   an attempt, the connection or the channel fails
 * active   -> STOPPED    the same, with the retries used up
 * active   -> BINDING    a changed definition, RESET or RESOLVE CHANNEL
 * INACTIVE -> HELD       it is new after a restore, and waits for an operator
 * any      -> STOPPED    STOP CHANNEL
 * any      -> BINDING    START CHANNEL, unless it is running
 * </pre>
 *
 * <p>Active means BINDING, RUNNING or RETRYING.
 *
 * <p>Owned by the core's thread.
 */
final class SenderAgent implements QueueListener, PartnerConnection.ChannelListener {
  private static final Logger LOG = LoggerFactory.getLogger(SenderAgent.class);
  private static final int FIRST_RETRY_MS = 100;

  private enum State {
    INACTIVE,
    BINDING,
    RUNNING,
    RETRYING,
    STOPPED,
    /** After a restore it only pings its partner. Operators see this state as STOPPED. */
    HELD
  }

  private final Scheduler scheduler;
  private final Catalog catalog;
  private final PartnerConnector connector;
  private final Transmitter.Factory transmitters;
  private final SenderState senderState;
  private final Scheduler.Timer retry;
  private Definition channel;
  private State state = State.INACTIVE;
  private @Nullable LocalQueue queue;
  private @Nullable PartnerConnection partnerConnection;
  private @Nullable Transmitter transmitter;
  private @Nullable PartnerConnection ping;

  private int failures;
  private long openedAtMs;

  private String error = "";

  /**
   * The address and name of the partner that it last reached, which it keeps while that is down.
   */
  private String lastPeer = "";

  private String lastPartner = "";

  SenderAgent(
      Scheduler scheduler,
      Catalog catalog,
      PartnerConnector connector,
      Transmitter.Factory transmitters,
      Definition channel,
      SenderState senderState) {
    this.scheduler = scheduler;
    this.catalog = catalog;
    this.connector = connector;
    this.transmitters = transmitters;
    this.channel = channel;
    this.senderState = senderState;
    retry = scheduler.timer(this::connect);
  }

  SenderState senderState() {
    return senderState;
  }

  boolean isRunning() {
    return state == State.RUNNING;
  }

  ChannelStatus status() {
    return new ChannelStatus(
        channel.name(),
        "SDR",
        state == State.HELD ? ChannelState.STOPPED : ChannelState.valueOf(state.name()),
        lastPeer,
        lastPartner,
        senderState.moved(),
        senderState.confirmed(),
        senderState.inDoubt(),
        error);
  }

  /** Applies the channel's current definition and transmission queue. */
  void refresh(Definition definition) {
    LocalQueue named = catalog.localQueue(definition.get(Attribute.XMITQ));
    if (!definition.equals(channel) || named != queue) {
      if (!definition.get(Attribute.CONNAME).equals(channel.get(Attribute.CONNAME))) {
        lastPeer = "";
        lastPartner = "";
      }
      channel = definition;
      watch(named);
      restartIfActive();
      if (state == State.HELD) {
        hold();
      }
    }
    if (state == State.INACTIVE
        && (senderState.inDoubt() > 0 || (queue != null && queue.waiting() > 0))) {
      start();
    }
  }

  void queueChanged(String name) {
    if (channel.get(Attribute.XMITQ).equals(name)) {
      refresh(channel);
    }
  }

  private void watch(@Nullable LocalQueue named) {
    if (queue != null) {
      queue.unwatch(this);
    }
    disconnect();
    queue = named;
    if (named != null) {
      named.watch(this);
    }
  }

  void restartIfActive() {
    if (state == State.BINDING || state == State.RUNNING || state == State.RETRYING) {
      disconnect();
      bind();
    }
  }

  @Override
  public void arrived(int priority, @Nullable Envelope message) {
    returned();
  }

  @Override
  public void returned() {
    if (state == State.INACTIVE) {
      start();
    }
  }

  void start() {
    if (state == State.HELD) {
      disconnect();
      error = "";
    }
    if (state != State.RUNNING && state != State.BINDING) {
      bind();
    }
  }

  /** Connects in the next turn, since this may be in the middle of a put. */
  private void bind() {
    state = State.BINDING;
    failures = 0;
    retry.scheduleWithin(0);
  }

  void stop() {
    disconnect();

    state = State.STOPPED;
  }

  /**
   * Stops after a restore, but pings its partner to show the operator whether their numbers agree.
   */
  void hold() {
    disconnect();
    state = State.HELD;
    error = heldBecause("Its partner has not yet told its numbers");
    retry.scheduleWithin(0);
  }

  private String heldBecause(String finding) {
    return "This end was restored from a backup, and waits for START CHANNEL(%s). %s"
        .formatted(channel.name(), finding);
  }

  private void compare(Welcome partner, ChannelOpened answer) {
    try {
      senderState.compare(partner.manager(), partner.incarnation(), answer.lastReceived());
      error = heldBecause(partner.manager() + " reports no conflict with its numbers");
    } catch (Refusal mismatch) {
      LOG.warn("Channel {} is held: {}", channel.name(), mismatch.forLog());
      error = mismatch.getMessage();
    }
  }

  private void pingFailed(Refusal why) {
    error = heldBecause("Its partner has not yet told its numbers: " + why.getMessage());
    retry.scheduleWithin(BackOff.delayMs(FIRST_RETRY_MS, ++failures, shortCapMs()));
  }

  private long shortCapMs() {
    return Math.max(FIRST_RETRY_MS, 1000L * channel.get(Attribute.SHORTTMR));
  }

  /** Its definition is gone. */
  void close() {
    watch(null);
    stop();
  }

  private void connect() {
    if (state == State.HELD) {
      ping = connector.ping(channel, senderState.confirmed(), this::compare, this::pingFailed);

      return;
    }

    try {
      transmissionQueue();
      partnerConnection = connector.connect(channel, this);
    } catch (Refusal refusal) {
      failed(refusal);
    }
  }

  private LocalQueue transmissionQueue() {
    String subject = "Its transmission queue, " + channel.get(Attribute.XMITQ);
    if (queue == null) {
      throw Reason.UNKNOWN_XMIT_Q.because(subject + ", is not defined as a local queue");
    }
    if (!queue.settings().isTransmissionQueue()) {
      throw Reason.XMIT_Q_USAGE_ERROR.because(subject + ", needs USAGE(XMITQ)");
    }
    return queue;
  }

  @Override
  public void welcomed(PartnerConnection connection, Welcome partner) {
    lastPeer = connection.peer();
    lastPartner = partner.manager();
    senderState.setPartner(partner.manager(), partner.incarnation());
    connection.openChannel(senderState.confirmed(), senderState.isReset(), false);
  }

  @Override
  public void opened(PartnerConnection connection, Welcome partner, ChannelOpened answer) {
    senderState.resume(partner.manager(), answer.lastReceived());
    LocalQueue source = transmissionQueue();
    transmitter = transmitters.open(source, senderState, answer, connection);
    source.attach(transmitter);
    state = State.RUNNING;
    openedAtMs = scheduler.monotonicMs();
    LOG.info("Channel {} is running", channel.name());
    error = "";
  }

  @Override
  public void confirmed(long lastReceived) {
    failures = 0;
    if (transmitter != null) {
      transmitter.confirmed(lastReceived);
    }
  }

  @Override
  public void failed(Refusal why) {
    long shortCapMs = shortCapMs();
    if (state == State.RUNNING && scheduler.monotonicMs() - openedAtMs > shortCapMs) {
      failures = 0;
    }
    disconnect();
    if (!why.getMessage().equals(error)) {
      LOG.warn("Channel {} is down: {}", channel.name(), why.forLog());
      error = why.getMessage();
    }
    failures++;
    long longRetries = failures - (long) channel.get(Attribute.SHORTRTY);
    if (longRetries > channel.get(Attribute.LONGRTY)) {
      LOG.error("Channel {} has used up its retries. Run START CHANNEL", channel.name());
      state = State.STOPPED;
      return;
    }
    state = State.RETRYING;
    retry.scheduleWithin(
        longRetries > 0
            ? Math.max(FIRST_RETRY_MS, 1000L * channel.get(Attribute.LONGTMR))
            : BackOff.delayMs(FIRST_RETRY_MS, failures, shortCapMs));
  }

  private void disconnect() {
    retry.cancel();
    if (ping != null) {
      ping.close();
      ping = null;
    }
    if (transmitter != null) {
      transmitter.close();
      transmitter = null;
    }
    if (partnerConnection != null) {
      partnerConnection.close();
      partnerConnection = null;
    }
  }
}
