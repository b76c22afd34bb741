package io.postern.manager.session;

import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Router;
import io.postern.manager.session.DeduplicationState.SessionSequence;
import io.postern.manager.state.Log;
import io.postern.manager.transaction.Transaction;
import io.postern.manager.transaction.TransactionCoordinator;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Outbox;
import java.util.UUID;

/** Opens the sessions of all clients. Owned by the core's thread. */
public final class SessionFactory {
  private final Log log;
  private final NameResolver resolver;
  private final Router router;
  private final TransactionCoordinator transactions;
  private final XaBranches branches;
  private final AsyncSendGrants asyncGrants;
  private final Consumers consumers;
  private final DeduplicationState deduplication;

  public SessionFactory(
      Log log,
      NameResolver resolver,
      Router router,
      TransactionCoordinator transactions,
      XaBranches branches,
      AsyncSendGrants asyncGrants,
      Consumers consumers,
      DeduplicationState deduplication) {
    this.log = log;
    this.resolver = resolver;
    this.router = router;
    this.transactions = transactions;
    this.branches = branches;
    this.asyncGrants = asyncGrants;
    this.consumers = consumers;
    this.deduplication = deduplication;
  }

  ServerSession open(ServerClient client, Outbox outbox, UUID key) {
    SessionSequence dedup = deduplication.open(client.clientIdentity().connection(), key);
    Transaction work = new Transaction();
    SendHandler sends =
        new SendHandler(
            log, resolver, router, transactions, asyncGrants, client, outbox, dedup, work);
    return new ServerSession(client, outbox, dedup, work, sends, consumers, transactions, branches);
  }
}
