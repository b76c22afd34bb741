package io.postern.benchmarks.load;

import static io.postern.benchmarks.load.Flow.dupsOk;
import static io.postern.benchmarks.load.Flow.nonPersistent;
import static io.postern.benchmarks.load.Flow.persistent;
import static io.postern.benchmarks.load.Flow.transacted;
import static io.postern.benchmarks.load.WorkloadCategory.FOOTPRINT;
import static io.postern.benchmarks.load.WorkloadCategory.LATENCY;
import static io.postern.benchmarks.load.WorkloadCategory.MAIN;
import static io.postern.benchmarks.load.WorkloadCategory.WIDE;

import java.util.Locale;

/** Everything that is measured, in the order in which it is run and shown. */
@SuppressWarnings("ImmutableEnumChecker") // No load keeps state between runs.
public enum Workload {
  PERSISTENT_1(MAIN, "1 to 1, persistent, auto", persistent(1, 1)),
  PERSISTENT_16(MAIN, "16 to 4, persistent, auto", persistent(16, 4)),
  DUPS_OK_16(MAIN, "16 to 4, persistent, dups-ok", dupsOk(16, 4)),
  PERSISTENT_ASYNC(
      MAIN,
      "1 to 1, persistent, CompletionListener, dups-ok",
      dupsOk(1, 1).wired(ApiStyles::completionListener)),
  TRANSACTED_100(MAIN, "1 to 1, persistent, commit every 100", transacted()),
  NON_PERSISTENT(MAIN, "1 to 1, non-persistent", nonPersistent(1, 1)),
  FAN_OUT_8(
      MAIN, "Topic, 1 to 8, non-persistent", nonPersistent(1, 8).fannedOut(Topologies::topic)),
  REQUEST_REPLY(
      MAIN, "Request and reply, temporary queue, non-persistent", RequestReplyLoad.TEMPORARY_QUEUE),
  REPLY_BY_SELECTOR(
      MAIN,
      "Reply by selector, behind 20,000 stale ones, persistent",
      RequestReplyLoad.BY_SELECTOR),

  CONFIRMED_1(WIDE, "1 to 1, persistent, each acknowledgement confirmed", persistent(1, 1)),
  CONFIRMED_16(WIDE, "16 to 4, persistent, each acknowledgement confirmed", persistent(16, 4)),
  DUPS_OK_100B(WIDE, "100 B, 16 to 4, persistent, dups-ok", dupsOk(16, 4).sized(100)),
  DUPS_OK_4KB(WIDE, "4 KB, 16 to 4, persistent, dups-ok", dupsOk(16, 4).sized(4 << 10)),
  DUPS_OK_64KB(WIDE, "64 KB, 16 to 4, persistent, dups-ok", dupsOk(16, 4).sized(64 << 10)),
  DUPS_OK_10MB(WIDE, "10 MB, 1 to 1, persistent, dups-ok", dupsOk(1, 1).sized(10 << 20)),
  NON_PERSISTENT_100B(WIDE, "100 B, 1 to 1, non-persistent", nonPersistent(1, 1).sized(100)),
  NON_PERSISTENT_4KB(WIDE, "4 KB, 1 to 1, non-persistent", nonPersistent(1, 1).sized(4 << 10)),
  NON_PERSISTENT_64KB(WIDE, "64 KB, 1 to 1, non-persistent", nonPersistent(1, 1).sized(64 << 10)),
  NON_PERSISTENT_10MB(WIDE, "10 MB, 1 to 1, non-persistent", nonPersistent(1, 1).sized(10 << 20)),
  TEXT(
      WIDE,
      "Text with 20 properties, non-persistent",
      nonPersistent(1, 1).carrying(BusinessPayload::ofText)),
  MAP(
      WIDE,
      "Map with 20 properties, non-persistent",
      nonPersistent(1, 1).carrying(BusinessPayload::ofMap)),
  LISTENER(
      WIDE,
      "MessageListener, non-persistent",
      nonPersistent(1, 1).wired(ApiStyles::messageListener)),
  JMS_CONTEXT(WIDE, "JMSContext, non-persistent", nonPersistent(1, 1).wired(ApiStyles::context)),
  JMS_TEMPLATE(WIDE, "JmsTemplate, persistent, dups-ok", dupsOk(1, 1).wired(SpringTemplates::wire)),
  XA(WIDE, "XA, two phases for each send and receive", persistent(1, 1).wired(TwoPhase::wire)),
  DURABLE_FAN_OUT(
      WIDE,
      "Topic, 1 to 8 durable, persistent, dups-ok",
      dupsOk(1, 8).fannedOut(Topologies::durableTopic)),
  SELECTORS_100(
      WIDE,
      "100 selective consumers, non-persistent",
      nonPersistent(1, 100).wired(Topologies::selectors)),
  SESSIONS(
      WIDE,
      "A session for each message, non-persistent",
      nonPersistent(1, 1).wired(ApiStyles::sessionEach)),
  CONNECTIONS(
      WIDE,
      "A connection for each message, non-persistent",
      nonPersistent(1, 1).wired(ApiStyles::connectionEach)),
  // It is the last on its server, since it leaves its queues defined.
  QUEUES_1000(
      WIDE,
      "1,000 queues, 16 to 4, persistent, dups-ok",
      dupsOk(16, 4).wired(Topologies::manyQueues)),
  TLS_DUPS_OK_16(WIDE, Setup.TLS, "TLS, 16 to 4, persistent, dups-ok", dupsOk(16, 4)),
  TLS_NON_PERSISTENT(WIDE, Setup.TLS, "TLS, 1 to 1, non-persistent", nonPersistent(1, 1)),
  IN_VM_DUPS_OK_16(WIDE, Setup.IN_VM, "In-VM, 16 to 4, persistent, dups-ok", dupsOk(16, 4)),
  IN_VM_NON_PERSISTENT(WIDE, Setup.IN_VM, "In-VM, 1 to 1, non-persistent", nonPersistent(1, 1)),
  SLOW_DUPS_OK_1(WIDE, Setup.SLOW, "Slow disk and link, 1 to 1, persistent, dups-ok", dupsOk(1, 1)),
  SLOW_DUPS_OK_16(
      WIDE, Setup.SLOW, "Slow disk and link, 16 to 4, persistent, dups-ok", dupsOk(16, 4)),
  SLOW_TRANSACTED_100(WIDE, Setup.SLOW, "Slow disk and link, commit every 100", transacted()),
  BACKLOG(
      WIDE,
      Setup.SMALL_HEAP,
      "Draining 200 MB with a 128 MB heap, dups-ok",
      BacklogLoad::fillAndDrain),

  LATENCY_PERSISTENT(LATENCY, "1 to 1, persistent, auto", new FixedRateLoad(true)),
  LATENCY_NON_PERSISTENT(LATENCY, "1 to 1, non-persistent", new FixedRateLoad(false)),

  RESTART(
      FOOTPRINT, Setup.RESTARTED, "Restart to the first message, in ms", BacklogLoad::takeFirst),
  HEAP(
      FOOTPRINT,
      Setup.RESTARTED,
      "Live heap for each queued message, in bytes",
      BacklogLoad::takeFirst),
  IDLE(FOOTPRINT, Setup.FRESH, "CPU of an idle server, in ms a second", new Idle());

  private final WorkloadCategory category;
  private final Setup setup;
  private final String title;
  private final Load load;

  Workload(WorkloadCategory category, String title, Load load) {
    this(category, Setup.PLAIN, title, load);
  }

  Workload(WorkloadCategory category, Setup setup, String title, Load load) {
    this.category = category;
    this.setup = setup;
    this.title = title;
    this.load = load;
  }

  /** The workload of a name as {@link #toString} gives it. */
  public static Workload named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  public WorkloadCategory category() {
    return category;
  }

  public Setup setup() {
    return setup;
  }

  public String title() {
    return title;
  }

  Load load() {
    return load;
  }

  public boolean usesJournal() {
    return load.persistent();
  }

  /** Whether the peers' clients are set to wait until each acknowledgement is on disk. */
  public boolean confirmsAcknowledgements() {
    return this == CONFIRMED_1 || this == CONFIRMED_16;
  }

  /** A similar workload at full speed, used for warm-up and to set a fixed-rate workload's rate. */
  public Workload unthrottled() {
    return switch (this) {
      case LATENCY_PERSISTENT -> PERSISTENT_1;
      case LATENCY_NON_PERSISTENT -> NON_PERSISTENT;
      case SLOW_DUPS_OK_1 -> SLOW_DUPS_OK_16;
      case BACKLOG -> DUPS_OK_16;
      default -> this;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
