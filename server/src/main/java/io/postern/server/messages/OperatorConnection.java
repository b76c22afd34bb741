package io.postern.server.messages;

import io.postern.manager.internal.VmConnector;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import io.postern.transport.frame.ManagerFrame.Time;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.ClockReading;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.TlsOptions;
import io.postern.transport.net.Transport;
import io.postern.transport.net.Url;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection for an operator's command. It never reconnects, and every failure is a
 * {@link Refusal}. The thread that opens it owns it.
 */
public final class OperatorConnection implements AutoCloseable {
  /** Answers are read in order, so all requests can have one number. */
  static final int REQUEST = 1;

  public static final String APPLICATION = "postern";

  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int HEARTBEAT_MS = 10_000;

  private final BlockingQueue<Frame> arrived = new LinkedBlockingQueue<>();
  private final List<Deliver> deliveries = new ArrayList<>();
  private final @Nullable Sockets sockets;
  private final Transport transport;
  private final String manager;
  private final String user;
  private final boolean hasClock;
  private @Nullable ClockReading clock;

  /** What a script printed, apart from its last line, which has the counts. */
  public record ScriptOutput(String body, String counts, int failures) {}

  /** Connects and logs in. A {@code vm://} URL reaches a queue manager in this JVM. */
  public OperatorConnection(Url url, String user, String password, String application)
      throws IOException {
    this.user = user;
    sockets = url.scheme() == Url.Scheme.VM ? null : Sockets.portable("postern-operator");
    transport =
        sockets == null
            ? new VmConnector().connect(url, opened -> new FrameListener())
            : connect(sockets, url, password);
    try {
      Hello hello =
          new Hello(
              Frame.VERSION, UUID.randomUUID(), user, password, "", application, HEARTBEAT_MS, 0);
      Welcome welcome = call(hello, Welcome.class);
      manager = welcome.manager();
      hasClock = welcome.hasClock();
      transport.establish(HEARTBEAT_MS);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private Transport connect(Sockets sockets, Url url, String password) {
    try {
      TlsOptions tlsOptions = TlsOptions.of(url, name -> url.options().getOrDefault(name, ""));
      return new HostList(url)
          .connect(
              host ->
                  sockets.connectBlocking(
                      host,
                      tlsOptions.clientFor(host, password),
                      CONNECT_TIMEOUT_MS,
                      new FrameListener()));
    } catch (RuntimeException e) {
      sockets.close();
      throw e;
    }
  }

  public String manager() {
    return manager;
  }

  public ScriptOutput run(String script) {
    Transcript transcript = call(new Administer(REQUEST, script), Transcript.class);
    String text = transcript.text();
    int lastLine = text.lastIndexOf('\n', text.length() - 2) + 1;
    return new ScriptOutput(
        text.substring(0, lastLine), text.substring(lastLine), transcript.failures());
  }

  /** The table of QSTATUS, CHSTATUS or CONN. */
  public StatusTable status(String subject) {
    return call(new InquireStatus(REQUEST, subject), StatusTable.class);
  }

  /** The queue manager's time, by which messages expire. */
  public long nowMs() {
    if (hasClock && (clock == null || !clock.isFresh())) {
      long askedNs = System.nanoTime();
      clock = new ClockReading(call(new InquireTime(REQUEST), Time.class).nowMs(), askedNs);
    }
    return clock == null ? System.currentTimeMillis() : clock.nowMs();
  }

  String user() {
    return user;
  }

  /** Queues a frame, which is flushed at the next wait. */
  void write(Frame frame) {
    transport.write(frame);
  }

  <T extends Frame> T call(Frame request, Class<T> expected) {
    write(request);
    return answer(expected);
  }

  /** Waits for the next answer, and keeps the deliveries that come before it. */
  <T extends Frame> T answer(Class<T> expected) {
    transport.flushNow();
    while (true) {
      Frame frame = next(Long.MAX_VALUE);
      if (expected.isInstance(frame)) {
        return expected.cast(frame);
      }
    }
  }

  /** Waits until a delivery has come, or for so long. */
  void awaitDelivery(long timeoutMs) {
    transport.flushNow();
    long startNs = System.nanoTime();
    for (long leftMs = timeoutMs; deliveries.isEmpty() && leftMs > 0; ) {
      next(leftMs);
      leftMs = timeoutMs - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs);
    }
  }

  /** The deliveries that have come since this was last called. */
  List<Deliver> takeDeliveries() {
    List<Deliver> taken = List.copyOf(deliveries);
    deliveries.clear();
    return taken;
  }

  /** False if the delivery came without its message, which does not fit in this JVM's heap. */
  public static boolean hasMessage(Deliver delivery) {
    return delivery.message().size() > 0;
  }

  /** The error for messages that did not fit in the heap, and so stay on their queue. */
  public static Refusal tooLong(String what) {
    return Reason.MSG_TOO_BIG_FOR_CHANNEL.because(
        "%s did not fit in this command's heap of %s MB, and stayed on the queue. Raise -Xmx in POSTERN_OPTS"
            .formatted(what, Runtime.getRuntime().maxMemory() >> 20));
  }

  private @Nullable Frame next(long timeoutMs) {
    Frame frame;
    try {
      frame = arrived.poll(timeoutMs, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Reason.CALL_INTERRUPTED.because(
          "The wait for " + transport.peer() + " was interrupted");
    }
    if (frame instanceof Deliver delivery) {
      deliveries.add(delivery);
    } else if (frame instanceof ConsumerEnded ended) {
      throw ended.reason().because(ended.text());
    } else if (frame instanceof Refused refused) {
      if (refused.request() == Frame.NO_REQUEST) {
        arrived.add(refused); // The transport is closed, so later calls fail too.
      }
      throw refused.refusal();
    }
    return frame;
  }

  @Override
  public void close() {
    transport.close();
    if (sockets != null) {
      sockets.close();
    }
  }

  private final class FrameListener implements Transport.Listener {
    @Override
    public void received(Frame frame) {
      arrived.add(frame);
    }

    @Override
    public void skipped(Frame frame, int messageBytes, Refusal why) {
      if (!(frame instanceof Deliver)) {
        throw why;
      }
      arrived.add(frame);
    }

    @Override
    public void closed(Refusal why) {
      arrived.add(Refused.of(Frame.NO_REQUEST, why));
    }
  }
}
