package io.postern.jms.client;

import io.netty.util.collection.IntObjectHashMap;
import io.postern.transport.frame.ManagerFrame;
import java.util.ArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The unanswered requests of a connection, numbered across its links. The monitor guards it. */
final class Requests {
  private final Monitor monitor;
  private final IntObjectHashMap<Request> open = new IntObjectHashMap<>();
  private int lastNumber;

  Requests(Monitor monitor) {
    this.monitor = monitor;
  }

  Request open() {
    return open(null);
  }

  /** Opens a request whose answer is first shown to a hook, under the monitor. */
  Request open(@Nullable Consumer<Request> onAnswer) {
    lastNumber = lastNumber % Integer.MAX_VALUE + 1;
    Request request = new Request(monitor, lastNumber, onAnswer);
    open.put(request.number, request);
    return request;
  }

  void answer(ManagerFrame frame) {
    Request request = open.remove(frame.request());
    if (request != null) {
      request.complete(frame);
    }
  }

  void linkLost() {
    for (Request request : new ArrayList<>(open.values())) {
      if (!request.outlivesLink) {
        open.remove(request.number);
        request.complete(null);
      }
    }
  }
}
