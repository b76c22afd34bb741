package io.postern.server.migration;

import io.postern.transport.BackOff;
import io.postern.transport.Reason;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves batches from a source queue to a target. The target commits first, so a failure can repeat
 * a batch and cannot lose one. Postern drops such a repeat by its duplicate ids. Once it runs, its
 * own thread owns it.
 */
final class JmsBridgeRoute {
  private static final Logger LOG = LoggerFactory.getLogger(JmsBridgeRoute.class);
  private static final long IDLE_MS = 500;
  private static final long FIRST_DELAY_MS = 100;
  private static final long LONGEST_DELAY_MS = 5000;
  private static final long BATCH_BYTES = 4 << 20;

  /** A message is dead-lettered after this many refusals in a row, each on a new connection. */
  private static final int REFUSALS = 3;

  private final JmsBridgeEndpoint source;
  private final JmsBridgeEndpoint target;
  private final DeadLetterSender deadLetters;
  private final ObjectMessagePolicy objects;
  private final int batchSize;
  private final CountDownLatch stopping;

  /** The size of the next batch, which is cut short to stop before an unfit message. */
  private int limit;

  /** Where in its batch the message being read is. */
  private int position;

  private int failures;

  JmsBridgeRoute(
      JmsBridgeEndpoint source,
      JmsBridgeEndpoint target,
      DeadLetterSender deadLetters,
      ObjectMessagePolicy objects,
      int batchSize,
      CountDownLatch stopping) {
    this.deadLetters = deadLetters;
    this.source = source;
    this.target = target;
    this.objects = objects;
    this.batchSize = batchSize;
    this.stopping = stopping;
    limit = batchSize;
  }

  void open() {
    open(target, target::producer);
    open(source, source::consumer);
  }

  private static void open(JmsBridgeEndpoint endpoint, Callable<?> opening) {
    try {
      opening.call();
    } catch (Exception | LinkageError e) {
      throw new IllegalStateException("cannot open " + endpoint + ": " + describe(e), e);
    }
  }

  /**
   * Moves messages until the bridge stops.
   *
   * @throws UnfitMessageException once all before such a message have been moved
   */
  void run() {
    try {
      while (stopping.getCount() > 0) {
        try {
          moveBatch();
        } catch (UnfitMessageException unfit) {
          throw unfit;
        } catch (Exception e) {
          recover(source, e);
        }
      }
    } finally {
      source.reset();
      target.reset();
    }
  }

  private void moveBatch() throws Exception {
    try {
      List<MessageCopy> batch = receiveBatch();
      if (!batch.isEmpty()) {
        if (!deliver(batch)) {
          return;
        }
        source.session().commit();
        limit = batchSize;
      }
    } catch (UnfitMessageException unfit) {
      target.reset();
      source.session().rollback();
      if (position == 0) {
        throw new UnfitMessageException(
            "%s. It is still on %s, and the bridge has stopped"
                .formatted(unfit.getMessage(), source));
      }
      // A transaction cannot commit in part, so the next batch stops before the unfit message.
      limit = position;
    }
    noteSuccess();
  }

  private List<MessageCopy> receiveBatch() throws Exception {
    List<MessageCopy> batch = new ArrayList<>();
    long bytes = 0;
    Message message = source.consumer().receive(IDLE_MS);
    while (message != null) {
      position = batch.size();
      MessageCopy copy =
          new MessageCopy(message, objects::read, source.toString(), batchSize, target.isPostern());
      batch.add(copy);
      bytes += copy.bodyBytes();
      boolean full = batch.size() >= limit || bytes >= BATCH_BYTES;
      message = full ? null : nextOfBatch();
    }
    return batch;
  }

  /**
   * A message that does not fit in the heap ends the batch. Postern has backed it out alone; a
   * rollback would raise the backout count of the earlier messages too.
   */
  private @Nullable Message nextOfBatch() throws Exception {
    try {
      return source.consumer().receiveNoWait();
    } catch (ResourceAllocationException e) {
      if (!source.isPostern()) {
        throw e;
      }
      LOG.warn("{} cannot read a message: {}", this, e.getMessage());
      return null;
    }
  }

  /**
   * Retries until the target has the batch, or the bridge stops. The source's transaction stays
   * open meanwhile, since each rollback would raise the backout count of good messages.
   */
  private boolean deliver(List<MessageCopy> batch) {
    try {
      for (MessageCopy copy : batch) {
        copy.send(target.session(), target.producer());
      }
      target.session().commit();
      return true;
    } catch (Exception e) {
      // The target may never have room for a whole batch, or refuse one message of it.
      return recover(target, e) && batch.stream().allMatch(this::deliverAlone);
    }
  }

  private boolean deliverAlone(MessageCopy copy) {
    int refusals = 0;
    while (true) {
      boolean opened = false;
      boolean sent = false;
      try {
        MessageProducer producer = target.producer();
        opened = true;
        copy.send(target.session(), producer);
        sent = true;
        target.session().commit();
        noteSuccess();
        return true;
      } catch (Exception e) {
        Optional<Reason> fault = opened ? DeadLetterSender.faultOfMessage(e) : Optional.empty();
        boolean refused = fault.isPresent() || (opened && !sent && acceptsProbe(e));
        refusals = refused ? refusals + 1 : 0;
        if (refusals >= REFUSALS && deadLetter(copy, fault.orElse(Reason.BACKED_OUT), e)) {
          target.reset();
          return true;
        } else if (!recover(target, e)) {
          return false;
        }
      }
    }
  }

  /** Tells a refusal of one message from an outage, by an empty send that is rolled back. */
  private boolean acceptsProbe(Exception failure) {
    if (target.isPostern() || failure instanceof ResourceAllocationException) {
      return false;
    }
    try {
      target.producer().send(target.session().createMessage());
      target.session().rollback();
      return true;
    } catch (Exception outage) {
      return false;
    }
  }

  private boolean deadLetter(MessageCopy copy, Reason reason, Exception cause) {
    String text = "The bridge's target %s refuses it: %s".formatted(target, describe(cause));
    try {
      deadLetters.add(copy, reason, text);
      LOG.warn("{} has dead-lettered message {}. {}", this, copy.id(), text);
      return true;
    } catch (Exception e) {
      LOG.error(
          "{} cannot dead-letter message {}, and waits. Check DEADQ and its MAXMSGL: {}",
          this,
          copy.id(),
          describe(e));
      return false;
    }
  }

  private void noteSuccess() {
    if (failures > 0) {
      LOG.info("{} works again", this);
      failures = 0;
    }
  }

  /** Drops a failed end and waits. It returns false if the bridge is stopping. */
  private boolean recover(JmsBridgeEndpoint failed, Exception cause) {
    long delayMs = BackOff.delayMs(FIRST_DELAY_MS, ++failures, LONGEST_DELAY_MS);
    LOG.warn(
        "{} failed at {}, and tries again in {} ms: {}", this, failed, delayMs, describe(cause));
    failed.reset();
    try {
      return !stopping.await(delayMs, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      stopping.countDown();
      return false;
    }
  }

  private static String describe(Throwable error) {
    Throwable cause = error.getCause();
    return cause == null || error.toString().contains(String.valueOf(cause.getMessage()))
        ? error.toString()
        : error + " (" + cause + ")";
  }

  @Override
  public String toString() {
    return source + " -> " + target;
  }
}
