package io.postern.jms;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.codec.FrameCodec;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Stands on loopback between clients and a queue manager, and loses the frames that it is told to.
 */
public final class Proxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Fault> fault = new AtomicReference<>();
  private final AtomicInteger transports = new AtomicInteger();
  private volatile int target;
  private volatile boolean down;
  private volatile boolean silent;
  private volatile int laterBytes;
  private volatile Consumer<Frame> observer = frame -> {};

  private volatile UnaryOperator<Frame> rewriter = frame -> frame;
  private volatile Function<Frame, Frame> answerer = frame -> null;

  private record Fault(Predicate<Frame> request, boolean reaches, Runnable atCut) {}

  public Proxy() throws IOException {
    spawn(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  String url() {
    return "tcp://127.0.0.1:" + port();
  }

  public void forwardTo(int port) {
    target = port;
  }

  /** How many links it has carried. */
  int transports() {
    return transports.get();
  }

  /** Shows each frame, in either direction, before it is passed on. */
  public void observe(Consumer<Frame> frames) {
    observer = frames;
  }

  /** Passes on each frame, in either direction, as this makes it. */
  public void rewrite(UnaryOperator<Frame> frames) {
    rewriter = frames;
  }

  /** A rewrite that has each end take the other for one that speaks this version. */
  public static Frame asVersion(int version, Frame frame) {
    if (frame instanceof Hello was) {
      return new Hello(
          version,
          was.client(),
          was.user(),
          was.password(),
          was.channel(),
          was.application(),
          was.heartbeatMs(),
          was.lingerMs());
    }
    return frame instanceof Welcome was
        ? new Welcome(
            Frame.VERSION,
            was.manager(),
            was.incarnation(),
            was.bootId(),
            was.version(),
            was.nowMs())
        : frame;
  }

  /** Adds to each frame's fields, in either direction, as a later version might. */
  void appendFields(int bytes) {
    laterBytes = bytes;
  }

  /** Answers a frame in place of passing it on, unless this gives null. */
  void answer(Function<Frame, Frame> answers) {
    answerer = answers;
  }

  /** Cuts the link in place of passing on the next such request. */
  void loseRequest(Predicate<Frame> request) {
    fault.set(new Fault(request, false, () -> {}));
  }

  /** Passes on the next such request, and cuts the link in place of passing on the answer. */
  void loseReply(Predicate<Frame> request, Runnable atCut) {
    fault.set(new Fault(request, true, atCut));
  }

  void loseReply(Predicate<Frame> request) {
    loseReply(request, () -> {});
  }

  /** Lets the present links swallow everything, without closing them. */
  public void fallSilent() {
    silent = true;
  }

  public void down() {
    down = true;
    cut();
  }

  public void up() {
    down = false;
  }

  public void cut() {
    List.copyOf(sockets).forEach(this::shut);
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      spawn(() -> connect(client));
    }
  }

  private void connect(Socket client) throws IOException {
    if (down) {
      shut(client);
      return;
    }
    silent = false;
    try (client;
        Socket server = new Socket(LOOPBACK, target)) {
      sockets.add(client);
      sockets.add(server);
      transports.incrementAndGet();
      Pair pair = new Pair();
      spawn(() -> pump(server, client, pair::passesReply));
      pump(client, server, pair::passesRequest);
    }
  }

  private void pump(Socket from, Socket to, Predicate<Frame> passes) throws IOException {
    try {
      to.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(new BufferedInputStream(from.getInputStream()));
      while (true) {
        byte[] fields = new byte[in.readInt()];
        byte[] message = new byte[in.readInt()];
        in.readFully(fields);
        in.readFully(message);
        Frame frame = FrameCodec.read(Unpooled.wrappedBuffer(fields), message);
        observer.accept(frame);
        if (!passes.test(frame)) {
          return;
        }
        Frame answer = answerer.apply(frame);
        if (answer != null) {
          write(answer, from);
        } else if (!silent) {
          write(rewriter.apply(frame), to);
        }
      }
    } finally {
      shut(from);
      shut(to);
    }
  }

  private void write(Frame frame, Socket to) throws IOException {
    byte[] message = frame.message() == null ? new byte[0] : frame.message().bytes();
    ByteBuf out = Unpooled.buffer().writeInt(0).writeInt(message.length);
    FrameCodec.write(out, frame);
    out.writeZero(laterBytes);
    out.setInt(0, out.writerIndex() - 8).writeBytes(message);
    synchronized (to) {
      out.readBytes(to.getOutputStream(), out.readableBytes());
    }
  }

  private final class Pair {
    private volatile Fault struck;
    private volatile int request;

    boolean passesRequest(Frame frame) {
      Fault armed = fault.get();
      if (armed == null || !armed.request().test(frame) || !fault.compareAndSet(armed, null)) {
        return true;
      }
      request = frame instanceof SessionFrame s ? s.request() : ((ConnectionFrame) frame).request();
      struck = armed;
      return armed.reaches();
    }

    boolean passesReply(Frame frame) {
      if (struck != null && frame instanceof ManagerFrame reply && reply.request() == request) {
        struck.atCut().run();
        return false;
      }
      return true;
    }
  }

  private void shut(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  /** A closed socket is how each of these ends, so its exception is of no interest. */
  private static void spawn(Work work) {
    Thread thread =
        new Thread(
            new FutureTask<>(
                () -> {
                  work.run();
                  return null;
                }),
            "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }
}
