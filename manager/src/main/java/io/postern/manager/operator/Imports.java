package io.postern.manager.operator;

import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.turn.LongJobs;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.frame.ManagerFrame.Imported;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.Collections;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the messages of export files. How much of a file a queue has had is written with each
 * message, so an import that is repeated, after any failure, goes on where it stopped.
 *
 * <p>Owned by the core's thread.
 */
final class Imports {
  private static final Logger LOG = LoggerFactory.getLogger(Imports.class);
  private static final int REMEMBERED = 1000;

  private final MessageWriter writer;
  private final Scheduler scheduler;
  private final LongJobs jobs;
  private final Register<Progress> progress;

  private record Progress(long messages, long atMs) {}

  Imports(Log log, Scheduler scheduler, LongJobs jobs, MessageWriter writer) {
    this.scheduler = scheduler;
    this.jobs = jobs;
    this.writer = writer;
    progress =
        new Register<>(
            log,
            "imports",
            (out, one) -> out.writeLong(one.messages()).writeLong(one.atMs()),
            in -> new Progress(in.readLong(), in.readLong()));
  }

  /** The {@code queue} is where the request's name leads, so that all its names count as one. */
  void start(Operator operator, ImportMessages request, Address queue, Reply<Imported> reply) {
    Run run = new Run(operator, request, queue, reply);
    if (request.again()) {
      progress.remove(run.key);
    }
    run.resume();
  }

  /** One request's messages. */
  private final class Run {
    private final Operator operator;
    private final ImportMessages request;
    private final Reply<Imported> reply;
    private final String key;
    private int added;
    private @Nullable Refusal refusal;

    Run(Operator operator, ImportMessages request, Address queue, Reply<Imported> reply) {
      this.operator = operator;
      this.request = request;
      this.reply = reply;
      key = request.export() + " " + queue;
    }

    private long total() {
      Progress known = progress.get(key);
      return known == null ? 0 : known.messages();
    }

    void resume() {
      jobs.start(this::step);
    }

    private boolean step() {
      long index = total();
      long at = index - request.first();
      if (at < 0) {
        refusal =
            Reason.SEQUENCE_MISMATCH.because(
                "Another import of that file into %s has begun again".formatted(request.queue()));
      }
      if (refusal != null || at > request.leading().size()) {
        end();
        return false;
      }
      Envelope message =
          at < request.leading().size() ? request.leading().get((int) at) : request.message();
      return writer.whenReady(message, request.queue(), () -> put(index, message), this::resume);
    }

    private void put(long index, Envelope message) {
      if (index != total()) {
        return; // Another import of the same file has put it during a wait for the disk.
      }
      try {
        writer.capacity().checkHeaders(message);
        operator.checkPutAs(message.descriptor().user());
        RoutedMessage routed = writer.prepare(message, request.queue());
        writer.capacity().checkNew(routed, false);
        writer.put(routed, () -> remember(index + 1));
        added++;
      } catch (Refusal why) {
        refusal = why;
      }
    }

    private void remember(long messages) {
      if (messages == 1) {
        LOG.info(
            "{}",
            Printable.of(
                "By %s: importing export %s into %s"
                    .formatted(operator.user(), request.export(), request.queue())));
        forgetOldest();
      }
      progress.put(key, new Progress(messages, scheduler.nowMs()));
    }

    private void end() {
      if (refusal != null && added == 0) {
        reply.refused().accept(refusal);
      } else {
        reply.answered().accept(new Imported(request.request(), added, total()));
      }
    }
  }

  private void forgetOldest() {
    if (progress.entries().size() >= REMEMBERED) {
      progress.remove(
          Collections.min(
                  progress.entries().entrySet(),
                  Comparator.comparingLong(entry -> entry.getValue().atMs()))
              .getKey());
    }
  }
}
