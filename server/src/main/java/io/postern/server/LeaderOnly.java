package io.postern.server;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.manager.core.Replica;
import io.postern.manager.replica.GroupStatus;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs programs beside a replica, once for each term in which it leads. Any thread may close it.
 */
final class LeaderOnly implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LeaderOnly.class);
  private static final int CHECK_MS = 200;

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("postern-hosted", true));
  private final Replica replica;
  private final Starter starter;
  private final Runnable stopper;

  /** The term for which the programs run, or zero. */
  private long term;

  private String lastError = "";
  private boolean closed;

  interface Starter {
    void start() throws IOException, JMSException;
  }

  LeaderOnly(Replica replica, Starter starter, Runnable stopper) {
    this.replica = replica;
    this.starter = starter;
    this.stopper = stopper;
    thread.scheduleWithFixedDelay(this::follow, 0, CHECK_MS, TimeUnit.MILLISECONDS);
  }

  private synchronized void follow() {
    GroupStatus status = replica.status();
    long wanted = status.leads() ? status.term() : 0;
    if (closed || wanted == term) {
      return;
    }
    stopper.run();
    term = 0;
    try {
      if (wanted != 0) {
        starter.start();
        LOG.info("The hosted programs run here, in term {}", wanted);
      }
      term = wanted;
      lastError = "";
    } catch (IOException | JMSException | RuntimeException e) {
      // Stopping the replica instead could cost the group its majority.
      stopper.run();
      if (!e.toString().equals(lastError)) {
        LOG.warn("Cannot start the hosted programs, and will keep trying: {}", e.getMessage());
      }
      lastError = e.toString();
    }
  }

  /** Starts them no more. The caller stops those that run. */
  @Override
  public synchronized void close() {
    closed = true;
    thread.shutdown();
  }
}
