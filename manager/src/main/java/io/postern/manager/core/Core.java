package io.postern.manager.core;

import com.carrotsearch.hppc.IntHashSet;
import io.postern.manager.admin.Mqsc;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.channel.ChannelServices;
import io.postern.manager.channel.Channels;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageCache;
import io.postern.manager.queue.Queues;
import io.postern.manager.queue.UndeliveredHandler;
import io.postern.manager.reclaim.Reclaimer;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Router;
import io.postern.manager.security.Security;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.session.Services;
import io.postern.manager.state.Log;
import io.postern.manager.status.StatusCollector;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.TransactionCoordinator;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.trigger.Triggers;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.LongJobs;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.message.Envelope;

/**
 * The queue manager as a state machine. It takes no lock and does no I/O: frames and callbacks come
 * in on one thread, each followed sooner or later by a {@link #turn}.
 */
public final class Core {
  private final Services services;
  private final ServerConnections connections;
  private final Mqsc mqsc;
  private final Reclaimer reclaimer;
  private final StatusCollector statusCollector;
  private final LongJobs jobs;
  private long submitWaitNs = Long.MAX_VALUE;

  /** Builds a core on recovered state. It is ready once its first turn is durable. */
  public Core(Log log, Host host, CoreSettings settings) {
    Scheduler scheduler = new Scheduler(host);
    Effects effects = new Effects(log, host);
    MessageCache cache =
        new MessageCache(
            log, host, scheduler, effects, settings.cacheBytes(), settings.fragmentBytes());
    jobs = new LongJobs(log);
    Queues queues = new Queues(log, cache, scheduler, jobs, new RouterDisposal());
    Catalog catalog = new Catalog(log, queues, settings.name(), settings.definesByDefault());
    TemporaryCatalog temporaries = new TemporaryCatalog(catalog, queues, log.budget());
    Subscriptions subscriptions = new Subscriptions(log, catalog, queues);
    NameResolver resolver = new NameResolver(catalog, temporaries);
    Router router = new Router(log, host, catalog, resolver, queues, subscriptions);
    TransactionCoordinator transactions =
        new TransactionCoordinator(log, scheduler, catalog, queues, router);
    XaBranches branches = new XaBranches(log, queues, scheduler, transactions);
    Security security = new Security(log, host, scheduler, catalog, temporaries, settings.token());
    Channels channels =
        new Channels(
            new ChannelServices(
                host, log, scheduler, effects, queues, catalog, resolver, router, security));
    services =
        new Services(
            log,
            scheduler,
            effects,
            queues,
            catalog,
            temporaries,
            subscriptions,
            resolver,
            router,
            transactions,
            branches,
            channels,
            security);
    connections = new ServerConnections(services, this::mqsc);
    mqsc = new Mqsc(services, connections, host);
    reclaimer = new Reclaimer(log, cache.staging(), host, scheduler, effects);

    IntHashSet held = new IntHashSet();
    branches.addHeldSlots(held);
    channels.addHeldSlots(held);
    queues.recover(held);
    catalog.createIfNew(host.newId());
    channels.begin();
    Triggers triggers = new Triggers(catalog, queues, router, scheduler);
    triggers.begin();
    statusCollector = new StatusCollector(services, connections, triggers);
  }

  public Services services() {
    return services;
  }

  public ServerConnections connections() {
    return connections;
  }

  public StatusCollector statusCollector() {
    return statusCollector;
  }

  public Mqsc mqsc() {
    return mqsc;
  }

  /**
   * Runs one turn: finishes the work that input has begun since the last, flushes each transport
   * once and submits one write batch.
   *
   * @return how long until the next turn is needed, failing any input: zero for at once, {@link
   *     Long#MAX_VALUE} for never
   */
  public long turn() {
    services.effects().release();
    // Content that has just been read goes to its readers before a trim of the cache can drop it.
    dispatch();
    jobs.run();
    services.scheduler().runDue();
    dispatch();
    services.queues().cache().endTurn();
    reclaimer.check();
    connections.endTurn();
    services.log().budget().grantRequests();
    services.effects().flush();
    submitWaitNs = services.effects().submit();
    boolean busy = (services.queues().hasWork() && !reclaimer.isShortOfRoom()) || jobs.isReady();
    return busy ? 0 : services.scheduler().sleepMs();
  }

  private void dispatch() {
    if (!reclaimer.isShortOfRoom()) {
      services.queues().dispatch();
    }
  }

  /** How soon the open write batch needs another turn, or {@link Long#MAX_VALUE}. */
  public long submitWaitNs() {
    return submitWaitNs;
  }

  /** Breaks a cycle: the queues need the router, which is constructed from them. */
  private final class RouterDisposal implements UndeliveredHandler {
    @Override
    public void expired(Envelope message) {
      services.router().expired(message);
    }

    @Override
    public boolean backOut(Envelope message, LocalQueue from) {
      return services.router().backOut(message, from);
    }
  }
}
