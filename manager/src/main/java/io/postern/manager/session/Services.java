package io.postern.manager.session;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.Temporaries;
import io.postern.manager.channel.Channels;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.Poster;
import io.postern.manager.routing.Resolver;
import io.postern.manager.security.Security;
import io.postern.manager.state.Log;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.Branches;
import io.postern.manager.transaction.Transactions;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Scheduler;

/** The parts of the core that serve clients and administrators. All are owned by its thread. */
public record Services(
    Log log,
    Scheduler scheduler,
    Effects effects,
    Queues queues,
    Catalog catalog,
    Temporaries temporaries,
    Subscriptions subscriptions,
    Resolver resolver,
    Poster poster,
    Transactions transactions,
    Branches branches,
    Channels channels,
    Security security) {}
