package io.postern.manager.session;

import io.postern.manager.routing.Capacity;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Lets a client from before AMQP answer an AMQP request. Such a client sees the descriptor's id and
 * not the sender's own, and would correlate its reply with an id that the requester never knew. So
 * the ids of the latest messages that went to such clients are remembered, and replies are mended.
 *
 * <p>Owned by the core's thread.
 */
final class AmqpRequests {
  private static final int MAX_REMEMBERED = 20_000;
  private static final int ENTRY_BYTES = 200;

  /** It takes at most this fraction of the pool. */
  private static final int POOL_SHARE = 64;

  private final Map<String, String> ownIds = new LinkedHashMap<>();
  private final MemoryAccount memory;
  private final long maxBytes;

  AmqpRequests(MemoryBudget budget) {
    memory = budget.account(MemoryUse.INDEXES);
    maxBytes = budget.poolBytes() / POOL_SHARE;
  }

  void delivered(Envelope request) {
    String ownId = AmqpRemainder.ownIdOf(request);
    if (ownId == null || bytesOf(ownId) > maxBytes || !memory.tryAdd(bytesOf(ownId))) {
      return;
    }
    String earlier = ownIds.put(request.id().toString(), ownId);
    memory.add(earlier == null ? 0 : -bytesOf(earlier));
    Iterator<String> oldest = ownIds.values().iterator();
    while (ownIds.size() > MAX_REMEMBERED || memory.bytes() > maxBytes) {
      memory.add(-bytesOf(oldest.next()));
      oldest.remove();
    }
  }

  /** The message, with the requester's own id if it answers one of those requests. */
  Envelope correlated(Envelope message, Capacity capacity) {
    if (ownIds.isEmpty() || message.correlationHash() == 0) {
      return message;
    }
    Descriptor reply = message.descriptor();
    String ownId = ownIds.get(reply.correlationId());
    return ownId == null ? message : capacity.rewrite(message, reply.correlatedBy(ownId));
  }

  private static long bytesOf(String ownId) {
    return ENTRY_BYTES + 2L * ownId.length();
  }
}
