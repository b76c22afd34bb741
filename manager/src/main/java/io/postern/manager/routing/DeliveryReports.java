package io.postern.manager.routing;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.queue.Queues;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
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

  /** The heap of an entry, beside its message or report. */
  private static final int ENTRY_BYTES = 150;

  private final Reports reports;
  private final MemoryBudget budget;
  private final MemoryAccount memory;
  private final IntObjectHashMap<Pending> bySlot = new IntObjectHashMap<>();

  private record Pending(long heapBytes, Consumer<IntConsumer> send) {}

  DeliveryReports(Reports reports, Queues queues) {
    this.reports = reports;
    budget = queues.budget();
    memory = budget.account(MemoryUse.HELD);
    queues.onReportedMessageSettled(this::drop);
  }

  /** The heap that a message's report needs while the message is held, or zero if it has none. */
  public long bytesFor(Envelope message) {
    if (!Reports.isDue(ReportType.DELIVERY, message)) {
      return 0;
    }
    // The report may be as long again as the message that is kept for it.
    return ReportType.DELIVERY.quotesAllOf(message)
        ? ENTRY_BYTES + 2L * message.size()
        : shortFormBytesFor(message);
  }

  /** The same for a report with no more than the start of the body. */
  public long shortFormBytesFor(Envelope message) {
    return ENTRY_BYTES + reports.shortForm(ReportType.DELIVERY, message).size();
  }

  /** However long it is, one report has room while deliveries keep within their reserve. */
  public boolean hasRoom(long bytes) {
    return budget.hasRoom(MemoryUse.HELD, bytes)
        || budget.usedBytes(MemoryUse.HELD) <= budget.reserveBytes(MemoryUse.HELD);
  }

  /** Prepares the report, if any, of a message that is being delivered. */
  public void prepare(int slot, Envelope message) {
    ReportType kind = ReportType.DELIVERY;
    if (!Reports.isDue(kind, message)) {
      return;
    }
    boolean whole = kind.quotesAllOf(message);
    if (whole && hasRoom(bytesFor(message))) {
      keep(slot, bytesFor(message), holder -> reports.report(kind, message, holder));
      return;
    }
    Envelope report = reports.shortForm(kind, message);
    MessageId subject = message.id();
    keep(
        slot,
        ENTRY_BYTES + report.size(),
        holder -> {
          if (whole) {
            LOG.warn("The report on {} is cut short: the heap had no room for its body", subject);
          }
          reports.send(kind, subject, report, holder);
        });
  }

  private void keep(int slot, long heapBytes, Consumer<IntConsumer> send) {
    memory.add(heapBytes);
    bySlot.put(slot, new Pending(heapBytes, send));
  }

  /** Sends the report, if any, of a message that is being consumed. */
  public void send(int slot, IntConsumer holder) {
    Pending pending = bySlot.isEmpty() ? null : bySlot.get(slot);
    if (pending != null) {
      drop(slot);
      pending.send().accept(holder);
    }
  }

  private void drop(int slot) {
    Pending pending = bySlot.remove(slot);
    if (pending != null) {
      memory.add(-pending.heapBytes());
    }
  }
}
