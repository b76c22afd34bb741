package io.postern.manager.simulation;

import static io.postern.transport.frame.Frame.NO_REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ClientCommand;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.protocol.Environment;
import io.postern.jms.client.protocol.PrefetchWindow;
import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.jms.client.protocol.ProtocolConsumer;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.Provider;
import io.postern.jms.client.protocol.Provider.LoggedIn;
import io.postern.jms.client.protocol.Request;
import io.postern.jms.client.reconnect.Connector;
import io.postern.jms.client.reconnect.ReconnectingProvider;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Source;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Transport;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Runs the real client's state machine and reconnection layer on simulated time and wires, as the
 * driver runs them on threads and sockets. A call that would block lets the world run instead.
 */
final class SimulatedClient implements Environment, Connector.Dialer {
  static final long PREFETCH_BYTES = 1 << 20;
  private static final int LONGEST_WAIT_MS = 600_000;

  final ProtocolConnection connection;
  final Provider provider;

  /** The queue managers that it cannot reach. */
  final Set<Node> unreachable = new HashSet<>();

  long wallClockErrorMs;

  /** Makes the next reading of the wall clock alone this late, as a paused thread finds it. */
  long pauseMs;

  int longestMessageBytes = Integer.MAX_VALUE;
  Object caller = "the application's thread";
  int transportsLost;

  /** Sees each frame that the client writes, and may keep it from the wire by returning false. */
  Predicate<Frame> onWrite = frame -> true;

  /** Sees each frame before the client does. */
  Consumer<Frame> onRead = frame -> {};

  Runnable onLoss = () -> {};

  private final World world;
  private final Connector connector;
  private final HostList hosts;
  private final PrefetchWindow.Budget budget = new PrefetchWindow.Budget(PREFETCH_BYTES);
  private Socket latest;

  /** Connects. A host is a queue manager's name, or several with dots between them. */
  SimulatedClient(World world, String url, long wallClockErrorMs, UUID incarnation) {
    this.world = world;
    this.wallClockErrorMs = wallClockErrorMs;
    ConnectionSettings settings = ConnectionSettings.of(url, Map.of("application", "simulated"));
    connection = new ProtocolConnection(settings, this, why -> {});
    hosts = new HostList(settings.url(), SimulatedClient::lookUp);
    provider =
        settings.reconnectMs() == 0
            ? connection
            : new ReconnectingProvider(connection, hosts.rotation(), this::reconnect);
    connector = new Connector(connection, hosts, incarnation);
    connect();
    connection.setStarted(true);
  }

  private static List<InetSocketAddress> lookUp(InetSocketAddress host) {
    return Stream.of(host.getHostString().split("\\."))
        .map(name -> InetSocketAddress.createUnresolved(name, 1))
        .toList();
  }

  private void connect() {
    LoggedIn login = connector.connect(this);
    provider.connected(login);
  }

  private void reconnect() {
    try {
      connect();
    } catch (Refusal refusal) {
      provider.disconnected(refusal);
    }
  }

  @Override
  public Transport dial(InetSocketAddress address) {
    Node node =
        world.nodes.stream()
            .filter(one -> one.name.equals(address.getHostString()) && !unreachable.contains(one))
            .findFirst()
            .orElseThrow(() -> Reason.HOST_NOT_AVAILABLE.because("Nobody is at " + address));
    Socket socket = new Socket();
    socket.wire = node.connect(null, transport -> socket);
    socket.wire.near.passes = frame -> onWrite.test(frame);
    latest = socket;
    return socket.wire.near;
  }

  @Override
  public ManagerFrame exchange(IntFunction<Frame> request) {
    latest.answer = null;
    latest.wire.near.write(request.apply(Frame.VERSION));
    latest.wire.near.flush();
    while (latest.answer == null) {
      if (!world.step() && !world.tickForOpenBatch()) {
        throw Reason.Q_MGR_NOT_AVAILABLE.because("No answer came");
      }
    }
    if (latest.answer instanceof Refused refused) {
      throw refused.refusal();
    }
    return latest.answer;
  }

  ProtocolSession openSession(AckMode mode) {
    ProtocolSession session = connection.newSession(mode, () -> {}, () -> {});
    await(session.open()).result();
    return session;
  }

  ProtocolConsumer open(ProtocolSession session, Source source) {
    ProtocolConsumer consumer = session.consumers().create(source);
    call(session.consumers().open(consumer)).result();
    return consumer;
  }

  Request call(ClientCommand command) {
    return await(provider.submit(command));
  }

  Request await(Request request) {
    flush();
    for (long endMs = world.nowMs + LONGEST_WAIT_MS; !request.isDone(); ) {
      assertThat(world.nowMs).as("CallsEnd: a call waits for ever").isLessThan(endMs);
      if (!world.step()) {
        world.pass(100);
      }
    }
    return request;
  }

  void flush() {
    connection.flush(true);
  }

  boolean isAtDeposedLeader() {
    return latest.wire.endsAtDeposedLeader();
  }

  /** Stops reading its socket, or starts again. */
  void stall(boolean stalled) {
    latest.wire.near.stalled = stalled && latest.isInUse();
  }

  /** Loses its transport. Some of what it wrote may still arrive, even after it has reconnected. */
  void loseTransport() {
    if (latest.isInUse()) {
      Wire wire = latest.wire;
      wire.cut(world.random);
      wire.near.close();
      wire.near.hear();
    }
  }

  /** Hears all that the queue manager has let out. */
  void catchUp() {
    while (latest.wire.near.hasNews()) {
      latest.wire.near.hear();
    }
  }

  @Override
  public long nowNs() {
    return world.nowMs * 1_000_000;
  }

  @Override
  public long wallClockMs() {
    long readingMs = world.nowMs + wallClockErrorMs + pauseMs;
    pauseMs = 0;
    return readingMs;
  }

  @Override
  public void warn(String format, Object... arguments) {}

  @Override
  public void info(String format, Object... arguments) {}

  @Override
  public UUID newId() {
    return world.newId();
  }

  @Override
  public Object caller() {
    return caller;
  }

  @Override
  public PrefetchWindow.Budget prefetchBudget() {
    return budget;
  }

  @Override
  public void schedule(Runnable task, long delayMs) {
    world.after(
        delayMs,
        () -> {
          if (connection.isAlive()) {
            task.run();
            flush();
          }
        });
  }

  /** The client's end of one wire. */
  private final class Socket implements Transport.Listener {
    private Wire wire;
    private ManagerFrame answer;
    private Refusal closeCause;

    boolean isInUse() {
      return connection.transport() == wire.near;
    }

    @Override
    public void received(Frame frame) {
      onRead.accept(frame);
      if (frame instanceof ManagerFrame.Replicas group) {
        hosts.rotation().learn(group);
      } else if (frame instanceof Refused last && last.request() == NO_REQUEST) {
        closeCause = last.refusal();
      } else if (!isInUse()) {
        answer =
            answer == null && ((ManagerFrame) frame).request() != NO_REQUEST
                ? (ManagerFrame) frame
                : answer;
      } else if (frame instanceof Deliver delivery
          && delivery.message().size() > longestMessageBytes) {
        connection.skipped(delivery, delivery.message().size());
      } else {
        provider.received((ManagerFrame) frame);
      }
    }

    @Override
    public void closed(Refusal why) {
      Refusal cause = Objects.requireNonNullElse(closeCause, why);
      answer = Refused.of(NO_REQUEST, cause);
      if (isInUse()) {
        transportsLost++;
        onLoss.run();
        provider.disconnected(cause);
      }
    }
  }
}
