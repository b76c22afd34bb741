package io.postern.manager.session;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.channel.Channels;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Router;
import io.postern.manager.security.Security;
import io.postern.manager.state.Log;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.TransactionCoordinator;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Scheduler;

/** The parts of the core that serve clients and administrators. All are owned by its thread. */
public record Services(
    Log log,
    Scheduler scheduler,
    Effects effects,
    Queues queues,
    Catalog catalog,
    TemporaryCatalog temporaries,
    Subscriptions subscriptions,
    NameResolver resolver,
    Router router,
    TransactionCoordinator transactions,
    XaBranches branches,
    Channels channels,
    Security security) {}
