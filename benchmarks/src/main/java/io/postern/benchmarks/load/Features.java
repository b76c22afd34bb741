package io.postern.benchmarks.load;

import io.postern.benchmarks.load.Workload.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Postern's features, each through each interface and at each size, beside a plain queue. */
public final class Features {
  /** The start-up script that defines what the routes below use. */
  public static final String OBJECTS =
      """
      ALTER QMGR AUTODEFQ(ENABLED)
      DEFINE QLOCAL(AUDIT) REPLACE
      DEFINE QLOCAL(STREAMED) STREAMQ(AUDIT) STRMQOS(MUSTDUP) REPLACE
      DEFINE QLOCAL(SUBSCRIBED) REPLACE
      DEFINE SUB(FEED) TOPICSTR('prices') DEST(SUBSCRIBED) REPLACE
      """;

  /** One queue serves every run, since each queue's ids stay in memory for a day. */
  private static final Route KEYED = new Route("KEYED", false, List.of("KEYED"), true);

  private static final Route STREAMED =
      new Route("STREAMED", false, List.of("STREAMED", "AUDIT"), false);
  private static final Route SUBSCRIBED = new Route("prices", true, List.of("SUBSCRIBED"), false);
  private static final Flow FLOW = Flow.dupsOk(16, 4);

  /** The size of a body: a column of the table. */
  public enum Size {
    SMALL("100 B", 100),
    USUAL("1 KB", 1 << 10),
    LARGE("64 KB", 64 << 10);

    public final String title;
    private final int bytes;

    Size(String title, int bytes) {
      this.title = title;
      this.bytes = bytes;
    }
  }

  /**
   * A feature through one interface: a row of the table.
   *
   * @param baseline the plain row that it is compared with; null if it is a plain row
   */
  public record Row(String feature, String via, Setup setup, Load load, @Nullable Row baseline) {
    public Workload at(Size size) {
      String name = String.join("/", "features", slug(feature), slug(via), slug(size.title));
      return Workload.of(Group.FEATURES, name, feature + ", " + via, load)
          .on(setup)
          .sized(size.bytes)
          .with(Trait.NO_PEERS);
    }
  }

  public static final List<Row> ROWS = rows();

  private Features() {}

  /** The usual size comes first, so that new JVMs warm up on every feature and interface. */
  static Stream<Workload> workloads() {
    return Stream.of(Size.USUAL, Size.SMALL, Size.LARGE)
        .flatMap(size -> ROWS.stream().map(row -> row.at(size)));
  }

  private static List<Row> rows() {
    List<Via> overTcp =
        List.of(
            new Via("TCP, classic API", Api.CLASSIC, Setup.SCRIPTED),
            new Via("TCP, JMSContext", Api.CONTEXT, Setup.SCRIPTED),
            new Via("TCP, listener", Api.LISTENER, Setup.SCRIPTED));
    List<Via> all = new ArrayList<>(overTcp);
    all.add(new Via("In-VM, classic API", Api.CLASSIC, Setup.SCRIPTED_IN_VM));
    List<Row> rows = new ArrayList<>();
    all.forEach(via -> rows.add(via.plain()));
    all.forEach(via -> rows.add(via.routed("Duplicate id", KEYED)));
    all.forEach(via -> rows.add(via.routed("STREAMQ", STREAMED)));
    all.forEach(via -> rows.add(via.routed("SUB", SUBSCRIBED)));
    overTcp.forEach(via -> rows.add(via.served("Replication", Setup.REPLICATED)));
    overTcp.forEach(via -> rows.add(via.served("AMQP", Setup.AMQP)));
    for (CommandLoad command : CommandLoad.values()) {
      rows.add(new Row("Command line", command.toString(), Setup.SCRIPTED, command, rows.get(0)));
    }
    return List.copyOf(rows);
  }

  /** An interface by which a program reaches the queue manager. */
  private record Via(String title, Api api, Setup setup) {
    Row plain() {
      return new Row("Plain queue", title, setup, FLOW.wired(api), null);
    }

    /** The plain load in another setup. */
    Row served(String feature, Setup other) {
      return new Row(feature, title, other, FLOW.wired(api), plain());
    }

    /** Its figure counts a message once, however many queues get a copy. */
    Row routed(String feature, Route route) {
      int copies = route.queues().size();
      Flow flow = FLOW.wired(traffic -> api.wire(traffic, route)).copied(copies);
      Load load = trial -> flow.run(trial).ofOriginals(copies);
      return new Row(feature, title, setup, load, plain());
    }
  }

  private static String slug(String title) {
    return title.toLowerCase(Locale.ROOT).replaceAll("\\W+", "-");
  }
}
