package io.postern.manager.session;

import io.postern.manager.transaction.Transaction;
import io.postern.manager.turn.Outbox;
import org.jspecify.annotations.Nullable;

/**
 * What one session's sends, consumers and settlements share.
 *
 * @param work its open transaction, or the deliveries that it has yet to acknowledge
 * @param amqpRequests only for a client from before AMQP
 */
record SessionState(
    ServerClient client,
    Outbox outbox,
    DeduplicationState.SessionSequence dedup,
    Transaction work,
    @Nullable AmqpRequests amqpRequests) {}
