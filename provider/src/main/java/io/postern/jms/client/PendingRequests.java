package io.postern.jms.client;

import io.netty.util.collection.IntObjectHashMap;
import io.postern.transport.frame.ManagerFrame;
import java.util.ArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The unanswered requests of a connection, numbered across its transports. The lock guards it. */
final class PendingRequests {
  private final ConnectionLock lock;
  private final IntObjectHashMap<PendingRequest> open = new IntObjectHashMap<>();
  private int lastNumber;

  PendingRequests(ConnectionLock lock) {
    this.lock = lock;
  }

  PendingRequest open() {
    return open(null);
  }

  /** Opens a request with a callback, which runs under the lock before the waiter is woken. */
  PendingRequest open(@Nullable Consumer<PendingRequest> onAnswer) {
    lastNumber = lastNumber % Integer.MAX_VALUE + 1;
    PendingRequest request = new PendingRequest(lock, lastNumber, onAnswer);
    open.put(request.number, request);
    return request;
  }

  void answer(ManagerFrame frame) {
    PendingRequest request = open.remove(frame.request());
    if (request != null) {
      request.complete(frame);
    }
  }

  void transportLost() {
    for (PendingRequest request : new ArrayList<>(open.values())) {
      if (!request.survivesReconnect) {
        open.remove(request.number);
        request.complete(null);
      }
    }
  }
}
