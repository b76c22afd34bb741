package io.postern.manager.routing;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.queue.Queues;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The delivery reports of the messages that consumers hold. Such a report is stored in the turn
 * that consumes its message, which cannot wait for a read. So it is kept in memory from the
 * delivery on. Only a report that quotes the whole message needs the message kept.
 *
 * <p>Owned by the core's thread.
 */
public final class DeliveryReports {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryReports.class);
  private static final ReportType KIND = ReportType.DELIVERY;

  /** The heap of an entry, beside its message or report. */
  private static final long ENTRY_BYTES = 150;

  /** How long a message waits for room for its whole body, before its report may be cut short. */
  private static final long PATIENCE_MS = 5000;

  /** A larger table is freed when it empties. */
  private static final int KEPT_ENTRIES = 1024;

  private final Reports reports;
  private final Scheduler scheduler;
  private final QueuedMessages messages;
  private final MemoryBudget budget;
  private final MemoryAccount memory;
  private final IntObjectHashMap<Entry> bySlot = new IntObjectHashMap<>();

  private sealed interface Entry {
    long heapBytes();
  }

  /** A message that had no room for its report. With these sizes it need not be read again. */
  private record Postponed(long reportBytes, long shortFormBytes, long untilMs) implements Entry {
    @Override
    public long heapBytes() {
      return ENTRY_BYTES;
    }
  }

  /** The report of a message that a consumer holds. */
  private record Prepared(long heapBytes, Consumer<IntConsumer> send) implements Entry {}

  DeliveryReports(Reports reports, Scheduler scheduler, Queues queues) {
    this.reports = reports;
    this.scheduler = scheduler;
    messages = queues.messages();
    budget = queues.budget();
    memory = budget.account(MemoryUse.HELD);
    queues.onReportedMessageSettled(this::drop);
  }

  /**
   * The heap that a waiting message's report will need. It is zero if there is none, or if the
   * message must be read before that is known.
   */
  public long bytesFor(int slot) {
    if (!messages.wantsReport(slot)) {
      return 0;
    } else if (entryOf(slot) instanceof Postponed postponed) {
      return postponed.reportBytes();
    }
    Envelope message = messages.body(slot);
    return message != null && Reports.isDue(KIND, message) ? bytesFor(message) : 0;
  }

  private long bytesFor(Envelope message) {
    // The report may be as long again as the message that is kept for it.
    return KIND.quotesAllOf(message)
        ? ENTRY_BYTES + 2L * message.size()
        : shortFormBytesFor(message);
  }

  private static long shortFormBytesFor(Envelope message) {
    return ENTRY_BYTES + KIND.about(message, false, KIND.feedback(), message.id(), 0).size();
  }

  /** However long it is, one report has room while deliveries keep within their reserve. */
  public boolean hasRoom(long bytes) {
    return budget.hasRoom(MemoryUse.HELD, bytes)
        || budget.usedBytes(MemoryUse.HELD) <= budget.reserveBytes(MemoryUse.HELD);
  }

  /** Notes that a message is not delivered yet, for lack of room for its report. */
  public void postpone(int slot) {
    Envelope message = messages.body(slot);
    if (message != null && entryOf(slot) == null) {
      long untilMs = scheduler.monotonicMs() + (KIND.quotesAllOf(message) ? PATIENCE_MS : 0L);
      put(slot, new Postponed(bytesFor(message), shortFormBytesFor(message), untilMs));
    }
  }

  /** Whether a postponed message should wait no longer, if its report may take this much. */
  public boolean canMakeDoWith(int slot, long bytes) {
    return entryOf(slot) instanceof Postponed postponed
        && postponed.shortFormBytes() <= bytes
        && scheduler.monotonicMs() >= postponed.untilMs();
  }

  /** Prepares the report, if any, of a message that is being delivered. */
  public void prepare(int slot, Envelope message) {
    if (!Reports.isDue(KIND, message)) {
      return;
    }
    boolean whole = KIND.quotesAllOf(message);
    if (whole && hasRoom(bytesFor(message))) {
      put(slot, new Prepared(bytesFor(message), holder -> reports.report(KIND, message, holder)));
      return;
    }
    Envelope report = reports.shortForm(KIND, message);
    MessageId subject = message.id();
    Consumer<IntConsumer> send =
        holder -> {
          if (whole) {
            LOG.warn("The report on {} is cut short: the heap had no room for its body", subject);
          }
          reports.send(KIND, subject, reports.stampedNow(report), holder);
        };
    put(slot, new Prepared(ENTRY_BYTES + report.size(), send));
  }

  /** Sends the report, if any, of a message that is being consumed. */
  public void send(int slot, IntConsumer holder) {
    if (entryOf(slot) instanceof Prepared prepared) {
      prepared.send().accept(holder);
      drop(slot);
    }
  }

  private @Nullable Entry entryOf(int slot) {
    return bySlot.isEmpty() ? null : bySlot.get(slot);
  }

  private void put(int slot, Entry entry) {
    drop(slot);
    memory.add(entry.heapBytes());
    bySlot.put(slot, entry);
  }

  private void drop(int slot) {
    Entry entry = bySlot.remove(slot);
    if (entry != null) {
      memory.add(-entry.heapBytes());
      if (bySlot.isEmpty() && bySlot.keys.length > KEPT_ENTRIES) {
        bySlot.release();
      }
    }
  }
}
