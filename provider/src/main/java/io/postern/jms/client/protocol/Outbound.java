package io.postern.jms.client.protocol;

import io.netty.util.collection.IntObjectHashMap;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.net.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Writes a connection's frames to its current transport, and matches answers to requests. */
final class Outbound {
  private final IntObjectHashMap<Request> unanswered = new IntObjectHashMap<>();

  /**
   * Sends and commits, which stay unanswered when a transport is lost until their outcome shows.
   */
  private final IntObjectHashMap<Request> lasting = new IntObjectHashMap<>();

  private volatile @Nullable Transport transport;
  private volatile boolean unflushed;
  private long framesWritten;
  private int lastRequest;
  private int lastId;

  @Nullable Transport transport() {
    return transport;
  }

  void use(@Nullable Transport next) {
    transport = next;
  }

  /** The next id for a session or a consumer. */
  int nextId() {
    lastId = lastId % Integer.MAX_VALUE + 1;
    return lastId;
  }

  long framesWritten() {
    return framesWritten;
  }

  /** Queues a frame, which leaves with the next frame that is flushed. */
  void writeLazily(Frame frame) {
    Transport current = transport;
    if (current != null) {
      current.write(frame);
    }
  }

  void write(Frame frame) {
    writeLazily(frame);
    framesWritten++;
    unflushed = true;
  }

  void flush(boolean now) {
    Transport current = transport;
    if (unflushed && current != null) {
      unflushed = false;
      if (now) {
        current.flushNow();
      } else {
        current.flush();
      }
    }
  }

  /** Writes a frame that wants an answer, given its request number. */
  Request ask(IntFunction<Frame> frame) {
    return transport == null ? Request.answered(null) : ask(frame, unanswered);
  }

  private Request ask(IntFunction<Frame> frame, IntObjectHashMap<Request> table) {
    lastRequest = lastRequest % Integer.MAX_VALUE + 1;
    Request request = new Request();
    table.put(lastRequest, request);
    write(frame.apply(lastRequest));
    return request;
  }

  /** As {@link #ask}, for a request that outlasts its transport. */
  Request askLasting(IntFunction<Frame> frame) {
    return ask(frame, lasting);
  }

  void answer(ManagerFrame frame) {
    Request request = lasting.remove(frame.request());
    request = request != null ? request : unanswered.remove(frame.request());
    if (request != null) {
      request.complete(frame);
    }
  }

  void transportLost() {
    List<Request> lost = new ArrayList<>(unanswered.values());
    unanswered.clear();
    lost.forEach(request -> request.complete(null));
  }
}
