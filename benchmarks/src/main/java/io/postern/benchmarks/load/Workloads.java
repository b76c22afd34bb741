package io.postern.benchmarks.load;

import static io.postern.benchmarks.load.Flow.dupsOk;
import static io.postern.benchmarks.load.Flow.nonPersistent;
import static io.postern.benchmarks.load.Flow.persistent;
import static io.postern.benchmarks.load.Flow.transacted;

import io.postern.benchmarks.load.Workload.Trait;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Everything that is measured. */
public final class Workloads {
  private static final String SLOW_DISK = "slow-disk/";

  private static final Workload COMMIT_EACH_1 =
      main("commit-each-1", "1 to 1, persistent, commit each message", transacted(1, 1));
  private static final Workload COMMIT_EACH_16 =
      main("commit-each-16", "16 to 16, persistent, commit each message", transacted(16, 1));
  private static final Workload PERSISTENT_1 =
      main("persistent-1", "1 to 1, persistent, auto", persistent(1, 1));
  private static final Workload DUPS_OK_16 =
      main("dups-ok-16", "16 to 4, persistent, dups-ok", dupsOk(16, 4));
  private static final Workload TRANSACTED_100 =
      main("transacted-100", "1 to 1, persistent, commit every 100", transacted(1, 100));
  private static final Workload NON_PERSISTENT =
      main("non-persistent", "1 to 1, non-persistent", nonPersistent(1, 1));

  /** The slow disk alone, with no product. Its figure is syncs a second. */
  public static final Workload LONE_SYNC =
      slowDisk(main("lone-sync", "One sync after another", new LoneSync()))
          .with(Trait.NO_PEERS)
          .unthrottledAs(DUPS_OK_16);

  public static final Workload RESTART =
      restarted("restart", "Restart to the first message, in ms");
  public static final Workload HEAP =
      restarted("heap", "Live heap for each queued message, in bytes");

  /** In the order in which they are shown, and in which those of one setup are run. */
  public static final List<Workload> ALL =
      Stream.of(
              mainGroup(),
              latencyGroup(),
              replicatedGroup(),
              amqpGroup(),
              wideSizes(),
              wideInterfaces(),
              wideConditions(),
              Features.workloads(),
              footprintGroup())
          .flatMap(workloads -> workloads)
          .toList();

  private Workloads() {}

  public static Workload named(String name) {
    return find(name)
        .orElseThrow(() -> new IllegalArgumentException("No workload is named " + name));
  }

  private static Optional<Workload> find(String name) {
    return ALL.stream().filter(workload -> workload.name().equals(name)).findAny();
  }

  /** The same workload on the slow disk, if it is measured there too. */
  public static Optional<Workload> onSlowDisk(Workload workload) {
    return find(SLOW_DISK + workload.name());
  }

  private static Stream<Workload> mainGroup() {
    List<Workload> quick =
        List.of(
            COMMIT_EACH_1,
            COMMIT_EACH_16,
            PERSISTENT_1,
            main("persistent-16", "16 to 4, persistent, auto", persistent(16, 4)),
            DUPS_OK_16,
            main(
                    "persistent-async",
                    "1 to 1, persistent, CompletionListener, dups-ok",
                    dupsOk(1, 1).wired(ApiStyles::completionListener))
                .with(Trait.ASYNCHRONOUS_SEND),
            TRANSACTED_100,
            NON_PERSISTENT,
            main(
                "fan-out-8",
                "Topic, 1 to 8, non-persistent",
                nonPersistent(1, 8).wired(Topologies::topic).copied(8)),
            main(
                "request-reply",
                "Request and reply, temporary queue, non-persistent",
                RequestReplyLoad.TEMPORARY_QUEUE),
            main(
                    "reply-by-selector",
                    "Reply by selector, behind 20,000 stale ones, persistent",
                    RequestReplyLoad.BY_SELECTOR)
                .with(Trait.DEEP));
    Stream<Workload> slow = quick.stream().filter(Workload::usesJournal).map(Workloads::slowDisk);
    return Stream.concat(quick.stream(), Stream.concat(Stream.of(LONE_SYNC), slow));
  }

  private static Stream<Workload> latencyGroup() {
    Workload persistent = latency("latency-persistent", PERSISTENT_1);
    return Stream.of(
        persistent,
        latency("latency-non-persistent", NON_PERSISTENT),
        slowDisk(persistent).unthrottledAs(slowDisk(PERSISTENT_1)));
  }

  private static Stream<Workload> replicatedGroup() {
    return Stream.of(COMMIT_EACH_1, COMMIT_EACH_16, DUPS_OK_16, TRANSACTED_100)
        .map(main -> main.variant("replicated/", Group.REPLICATED, Setup.REPLICATED_SLOW_DISK));
  }

  private static Stream<Workload> amqpGroup() {
    return Stream.of(COMMIT_EACH_16, DUPS_OK_16, NON_PERSISTENT)
        .map(main -> main.variant("amqp/", Group.AMQP, Setup.AMQP));
  }

  private static Stream<Workload> wideSizes() {
    String confirmed = ", persistent, each acknowledgement confirmed";
    return Stream.of(
        wide("confirmed-1", "1 to 1" + confirmed, persistent(1, 1)).with(Trait.CONFIRMED),
        wide("confirmed-16", "16 to 4" + confirmed, persistent(16, 4)).with(Trait.CONFIRMED),
        wide("dups-ok-100b", "100 B", DUPS_OK_16).sized(100),
        wide("dups-ok-4kb", "4 KB", DUPS_OK_16).sized(4 << 10),
        wide("dups-ok-64kb", "64 KB", DUPS_OK_16).sized(64 << 10),
        wide("dups-ok-10mb", "10 MB, 1 to 1, persistent, dups-ok", dupsOk(1, 1)).sized(10 << 20),
        wide("non-persistent-100b", "100 B", NON_PERSISTENT).sized(100),
        wide("non-persistent-4kb", "4 KB", NON_PERSISTENT).sized(4 << 10),
        wide("non-persistent-64kb", "64 KB", NON_PERSISTENT).sized(64 << 10),
        wide("non-persistent-10mb", "10 MB", NON_PERSISTENT).sized(10 << 20));
  }

  private static Stream<Workload> wideInterfaces() {
    Flow express = nonPersistent(1, 1);
    return Stream.of(
        wide(
            "text",
            "Text with 20 properties, non-persistent",
            express.carrying(BusinessPayload::ofText)),
        wide(
            "map",
            "Map with 20 properties, non-persistent",
            express.carrying(BusinessPayload::ofMap)),
        wide("listener", "MessageListener, non-persistent", express.wired(Api.LISTENER)),
        wide("jms-context", "JMSContext, non-persistent", express.wired(Api.CONTEXT)),
        wide(
            "jms-template",
            "JmsTemplate, persistent, dups-ok",
            dupsOk(1, 1).wired(SpringTemplates::wire)),
        wide(
                "xa",
                "XA, two phases for each send and receive",
                persistent(1, 1).wired(TwoPhase::wire))
            .with(Trait.XA),
        wide(
            "durable-fan-out",
            "Topic, 1 to 8 durable, persistent, dups-ok",
            dupsOk(1, 8).wired(Topologies::durableTopic).copied(8)),
        wide(
            "selectors-100",
            "100 selective consumers, non-persistent",
            nonPersistent(1, 100).wired(Topologies::selectors)),
        wide(
            "sessions",
            "A session for each message, non-persistent",
            express.wired(ApiStyles::sessionEach)),
        wide(
            "connections",
            "A connection for each message, non-persistent",
            express.wired(ApiStyles::connectionEach)));
  }

  private static Stream<Workload> wideConditions() {
    String slow = "Slow disk and link";
    return Stream.of(
        // It is the last on its server, since it leaves its queues defined.
        wide(
                "queues-1000",
                "1,000 queues, 16 to 4, persistent, dups-ok",
                dupsOk(16, 4).wired(Topologies::manyQueues))
            .unthrottledAs(DUPS_OK_16),
        wide("tls-dups-ok-16", "TLS", DUPS_OK_16).on(Setup.TLS),
        wide("tls-non-persistent", "TLS", NON_PERSISTENT).on(Setup.TLS),
        wide("in-vm-dups-ok-16", "In-VM", DUPS_OK_16).on(Setup.IN_VM),
        wide("in-vm-non-persistent", "In-VM", NON_PERSISTENT).on(Setup.IN_VM),
        wide("slow-dups-ok-1", slow + ", 1 to 1, persistent, dups-ok", dupsOk(1, 1))
            .on(Setup.SLOW_LINK)
            .unthrottledAs(DUPS_OK_16),
        wide("slow-dups-ok-16", slow, DUPS_OK_16).on(Setup.SLOW_LINK),
        wide("slow-transacted-100", slow + ", commit every 100", transacted(1, 100))
            .on(Setup.SLOW_LINK),
        wide("backlog", "Draining 200 MB with a 128 MB heap, dups-ok", BacklogLoad::fillAndDrain)
            .on(Setup.SMALL_HEAP)
            .with(Trait.DEEP)
            .unthrottledAs(DUPS_OK_16));
  }

  private static Stream<Workload> footprintGroup() {
    return Stream.of(
        RESTART,
        HEAP,
        Workload.of(Group.FOOTPRINT, "idle", "CPU of an idle server, in ms a second", new Idle())
            .on(Setup.FRESH));
  }

  private static Workload main(String name, String title, Load load) {
    return Workload.of(Group.MAIN, name, title, load);
  }

  private static Workload slowDisk(Workload quick) {
    return quick.variant(SLOW_DISK, quick.group(), Setup.SLOW_DISK);
  }

  private static Workload latency(String name, Workload unthrottled) {
    Load paced = new FixedRateLoad(unthrottled.usesJournal());
    return Workload.of(Group.LATENCY, name, unthrottled.title(), paced).unthrottledAs(unthrottled);
  }

  private static Workload wide(String name, String title, Load load) {
    return Workload.of(Group.WIDE, name, title, load);
  }

  /** A main workload with one difference, which starts its title. */
  private static Workload wide(String name, String difference, Workload main) {
    return wide(name, difference + ", " + main.title(), main.load());
  }

  private static Workload restarted(String name, String title) {
    return Workload.of(Group.FOOTPRINT, name, title, BacklogLoad::takeFirst)
        .on(Setup.RESTARTED)
        .with(Trait.DEEP);
  }
}
