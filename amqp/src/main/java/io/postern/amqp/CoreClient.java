package io.postern.amqp;

import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.net.AdaptedSocket;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Plays a native client to the core: numbers requests, sessions and consumers, and passes each
 * answer or delivery to whoever waits for it. Owned by the socket's event loop.
 */
final class CoreClient {
  private final AdaptedSocket socket;
  private final Map<Integer, Answer> awaited = new HashMap<>();
  private final Map<Integer, ConsumerLink> consumers = new HashMap<>();
  private int lastRequest;
  private int lastNumber;
  private int abandoned;

  /** What follows a request. */
  interface Answer {
    /** The refusal is null if the request succeeded. */
    void answered(@Nullable Refusal refusal);
  }

  CoreClient(AdaptedSocket socket) {
    this.socket = socket;
  }

  /** Sends a frame that wants no answer. */
  void tell(Frame frame) {
    socket.toCore(frame);
  }

  /** Sends a frame, which is given its request number. */
  void ask(IntFunction<Frame> frame, Answer answer) {
    lastRequest = lastRequest == Integer.MAX_VALUE ? 1 : lastRequest + 1;
    awaited.put(lastRequest, answer);
    socket.toCore(frame.apply(lastRequest));
  }

  /** Counts the unanswered requests of endpoints that have ended. Input waits for them. */
  void addAbandoned(int count) {
    abandoned += count;
    if (abandoned == 0) {
      socket.resumeInput();
    }
  }

  boolean hasAbandoned() {
    return abandoned > 0;
  }

  /** Opens a session of the core, and returns its number. */
  int openSession(Answer answer) {
    int number = Math.incrementExact(lastNumber);
    lastNumber = number;
    // It is never resumed, so its key need only differ from the connection's other sessions'.
    ask(request -> new OpenSession(number, request, new UUID(0, number)), answer);
    return number;
  }

  /** Gives a consumer a number that is never used again, since late deliveries still carry it. */
  int addConsumer(ConsumerLink consumer) {
    lastNumber = Math.incrementExact(lastNumber);
    consumers.put(lastNumber, consumer);
    return lastNumber;
  }

  void removeConsumer(int number) {
    consumers.remove(number);
  }

  void received(ManagerFrame frame) {
    if (frame instanceof Deliver deliver) {
      ConsumerLink consumer = consumers.get(deliver.consumer());
      if (consumer != null) {
        consumer.deliver(deliver);
      } else {
        socket.release(deliver.message());
      }
    } else if (frame instanceof ConsumerEnded ended) {
      ConsumerLink consumer = consumers.get(ended.consumer());
      if (consumer != null) {
        consumer.close(Conditions.of(ended.reason().because(ended.text())));
      }
    } else {
      Answer answer = awaited.remove(frame.request());
      if (answer != null) {
        answer.answered(frame instanceof Refused refused ? refused.refusal() : null);
      }
    }
  }
}
