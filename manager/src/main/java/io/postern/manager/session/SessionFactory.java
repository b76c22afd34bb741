package io.postern.manager.session;

import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Router;
import io.postern.manager.session.DeduplicationState.SessionSequence;
import io.postern.manager.transaction.Transaction;
import io.postern.manager.transaction.TransactionCoordinator;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Outbox;
import java.util.UUID;

/** Opens the sessions of all clients. Owned by the core's thread. */
public final class SessionFactory {

  private final NameResolver resolver;
  private final Router router;
  private final TransactionCoordinator transactions;
  private final XaBranches branches;
  private final AsyncSendGrants asyncGrants;
  private final Consumers consumers;
  private final DeduplicationState deduplication;

  public SessionFactory(
      NameResolver resolver,
      Router router,
      TransactionCoordinator transactions,
      XaBranches branches,
      AsyncSendGrants asyncGrants,
      Consumers consumers,
      DeduplicationState deduplication) {

    this.resolver = resolver;
    this.router = router;
    this.transactions = transactions;
    this.branches = branches;
    this.asyncGrants = asyncGrants;
    this.consumers = consumers;
    this.deduplication = deduplication;
  }

  ServerSession open(ServerClient client, Outbox outbox, UUID key) {
    SessionSequence dedup = deduplication.open(client.id(), key);
    SessionState state =
        new SessionState(
            client,
            outbox,
            dedup,
            new Transaction(client.actor()),
            consumers.amqpRequestsOf(client));
    SendHandler sends = new SendHandler(resolver, router, transactions, asyncGrants, state);
    return new ServerSession(state, sends, consumers, transactions, branches);
  }
}
