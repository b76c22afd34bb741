package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Router;
import io.postern.manager.security.Security;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;

/** The parts of the core that channel agents work with. All are owned by its thread. */
public record ChannelServices(
    Host host,
    Log log,
    Scheduler scheduler,
    Effects effects,
    Queues queues,
    Catalog catalog,
    NameResolver resolver,
    Router router,
    Security security) {}
