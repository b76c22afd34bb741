package io.postern.jms.client.protocol;

import io.postern.jms.client.protocol.ClientCommand.IfLost;
import io.postern.jms.client.protocol.ProtocolConsumer.Demand;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.Source;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The consumers of a session, and the choice of the message that its application gets next. */
public final class SessionConsumers {
  private static final int SWEEP_MS = 200;
  private static final int MAX_BROWSERS = 256;
  private static final int LISTENER_RETRY_MS = 1000;
  private static final long WARNING_INTERVAL_NS = 60_000_000_000L;

  /** How long past its timeout a receive waits for the answer to its drain. */
  private static final long DRAIN_GRACE_NS = 5_000_000_000L;

  private final ProtocolConnection connection;
  private final ProtocolSession session;
  private final Environment environment;
  private final Runnable onChange;
  private final List<ProtocolConsumer> consumers = new ArrayList<>();
  private final Set<ProtocolConsumer> browsers = new LinkedHashSet<>();
  private final List<ProtocolConsumer> listening = new ArrayList<>();
  private int cursor;
  private long nextWarningNs;
  private boolean retryScheduled;
  private boolean sweepScheduled;
  private boolean halted;

  SessionConsumers(ProtocolConnection connection, ProtocolSession session, Runnable onChange) {
    this.connection = connection;
    this.session = session;
    this.onChange = onChange;
    environment = connection.environment();
    nextWarningNs = environment.nowNs();
  }

  public List<ProtocolConsumer> all() {
    return List.copyOf(consumers);
  }

  /** Makes a consumer or a browser, which is then to be {@linkplain #open opened}. */
  public ProtocolConsumer create(Source source) {
    connection.temporaries().checkOwn(source.address(), "read");
    connection.temporaries().checkNotDeleted(source.address());
    return new ProtocolConsumer(connection, session, source, onChange);
  }

  public ClientCommand open(ProtocolConsumer consumer) {
    return new ClientCommand(session, IfLost.REPEAT, () -> attach(consumer));
  }

  private Request attach(ProtocolConsumer consumer) {
    if (consumer.isBrowser()) {
      connection.releaseFrom(consumer.source().address());
    }
    consumers.add(consumer);
    return consumer.attach().then(request -> attached(consumer, request));
  }

  private void attached(ProtocolConsumer consumer, Request request) {
    if (!(request.answer() instanceof Done)) {
      consumers.remove(consumer);
    } else if (consumer.isBrowser() && browsers.add(consumer) && browsers.size() > MAX_BROWSERS) {
      endOldestBrowser();
    }
  }

  /** JMS has no way to close an enumeration, so the oldest is taken to be abandoned. */
  private void endOldestBrowser() {
    ProtocolConsumer oldest = browsers.iterator().next();
    browsers.remove(oldest);
    consumers.remove(oldest);
    String text =
        "A session keeps its last %s enumerations open, and this one of %s is older. Start again";
    oldest.fail(
        Reason.HANDLE_NOT_AVAILABLE.because(
            text.formatted(MAX_BROWSERS, oldest.source().address())));
  }

  /** The first step of closing a consumer: it gives out no more messages. */
  public void halt(ProtocolConsumer consumer) {
    consumer.markClosed();
    setListening(consumer, false);
  }

  /** Stops the whole session's delivery for good. */
  public void halt() {
    halted = true;
    onChange.run();
  }

  public boolean isHalted() {
    return halted;
  }

  /** Closes a consumer. Its unacknowledged deliveries stay with the session. */
  public Request close(ProtocolConsumer consumer) {
    halt(consumer);
    consumers.remove(consumer);
    browsers.remove(consumer);
    return consumer.detach(true);
  }

  public void closeAll() {
    for (ProtocolConsumer consumer : consumers) {
      halt(consumer);
      consumer.detach(false);
    }
    consumers.clear();
    browsers.clear();
    session.acknowledgements().sendAutomatic();
  }

  /** Whether a receive must end with no message, however long it was to wait. */
  public boolean hasNothingFor(ProtocolConsumer consumer) {
    return halted || connection.isClosing() || consumer.hasNothing();
  }

  /**
   * One try of a receive. If it gives null, try again or {@link #stopWaiting}.
   *
   * @param branch the result of {@link XaAssociation#beginCall} at the start of the receive
   * @param tentative whether the caller will end with {@link ProtocolSession#finishDelivery}
   */
  public @Nullable Deliver receive(
      ProtocolConsumer consumer, @Nullable BranchId branch, boolean tentative) {
    session.association().checkStillIn(branch);
    connection.checkUsable(null);
    Deliver delivery = poll(consumer, Demand.RECEIVE);
    Refusal fault = consumer.fault();
    if (fault != null) {
      consumer.clearFault(); // The next call attaches it again, in case the cause has gone.
      throw fault;
    }
    if (delivery != null) {
      session.acknowledgements().delivered(consumer, delivery, tentative);
      if (!tentative) { // Otherwise no sweep may release the buffer, to which it may be put back.
        stopWaiting(consumer);
      }
    }
    return delivery;
  }

  private @Nullable Deliver poll(ProtocolConsumer consumer, Demand demand) {
    consumer.setDemand(demand);
    return consumer.fault() == null && canDeliver() ? consumer.poll() : null;
  }

  /** How long a receive should wait. At its timeout, a drain checks that nothing is available. */
  public long waitNs(ProtocolConsumer consumer, long leftNs) {
    if (leftNs > 0 || !canDeliver() || consumer.isSuspended()) {
      return leftNs;
    }
    consumer.drain();
    return leftNs + DRAIN_GRACE_NS;
  }

  public void stopWaiting(ProtocolConsumer consumer) {
    consumer.setDemand(Demand.NONE);
    scheduleSweep(consumer);
  }

  public void setListening(ProtocolConsumer consumer, boolean listens) {
    if (listening.remove(consumer)) {
      stopWaiting(consumer);
    }
    if (listens && !consumer.isClosed()) {
      listening.add(consumer);
    }
    onChange.run();
  }

  /** Whether delivery is started, and some consumer has a listener. */
  public boolean hasActiveListeners() {
    return connection.isStarted() && !halted && !listening.isEmpty();
  }

  /**
   * Begins processing the next message for a listener, round robin. {@link #lastPolled} says whose
   * it is, and {@link ProtocolSession#finishDelivery} ends it.
   */
  public @Nullable Deliver pollListeners() {
    boolean active = hasActiveListeners() && !session.association().suspendsListeners();
    Deliver delivery = null;
    for (int left = listening.size(); active && left > 0 && delivery == null; left--) {
      cursor = (cursor + 1) % listening.size();
      delivery = poll(lastPolled(), Demand.LISTENER);
      retryIfFailed(lastPolled());
    }
    for (int i = 0; (delivery != null || !active) && i < listening.size(); i++) {
      stopWaiting(listening.get(i));
    }
    if (delivery != null) {
      session.acknowledgements().delivered(lastPolled(), delivery, true);
    }
    return delivery;
  }

  public ProtocolConsumer lastPolled() {
    return listening.get(cursor);
  }

  /** A listener has no caller to throw to, so a failure is logged and the get retried. */
  private void retryIfFailed(ProtocolConsumer consumer) {
    Refusal fault = consumer.fault();
    if (fault != null && environment.nowNs() - nextWarningNs >= 0) {
      nextWarningNs = environment.nowNs() + WARNING_INTERVAL_NS;
      environment.warn(
          "The listener on {} could not get a message, and will keep trying: {}",
          consumer.source().address(),
          fault.forLog());
    }
    if (fault != null && !retryScheduled) {
      retryScheduled = true;
      environment.schedule(this::retryListeners, LISTENER_RETRY_MS);
    }
  }

  private void retryListeners() {
    retryScheduled = false;
    listening.forEach(ProtocolConsumer::clearFault);
    onChange.run();
  }

  private boolean canDeliver() {
    return connection.isStarted() && !halted && session.isOpen();
  }

  boolean hasPrefetched() {
    for (int i = 0; i < consumers.size(); i++) {
      if (consumers.get(i).hasFetched()) {
        return true;
      }
    }
    return false;
  }

  /** Schedules the sweep that releases an idle consumer's prefetched messages. */
  private void scheduleSweep(ProtocolConsumer consumer) {
    if (!sweepScheduled && consumer.mayStarveOthers()) {
      sweepScheduled = true;
      environment.schedule(this::sweep, SWEEP_MS);
    }
  }

  private void sweep() {
    sweepScheduled = false;
    for (ProtocolConsumer consumer : consumers) {
      consumer.sweep();
      scheduleSweep(consumer);
    }
  }

  void releaseAll() {
    for (ProtocolConsumer consumer : consumers) {
      if (!consumer.isBrowser()) {
        consumer.release();
      }
    }
  }

  /** On a stopped connection, even a waiting consumer releases its prefetched messages. */
  void startedOrStopped() {
    consumers.forEach(this::scheduleSweep);
    onChange.run();
  }

  void transportLost() {
    consumers.forEach(ProtocolConsumer::reset);
    onChange.run();
  }
}
