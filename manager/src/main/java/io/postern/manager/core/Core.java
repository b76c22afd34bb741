package io.postern.manager.core;

import com.carrotsearch.hppc.IntHashSet;
import io.postern.manager.admin.Mqsc;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.Temporaries;
import io.postern.manager.channel.Channels;
import io.postern.manager.channel.Surroundings;
import io.postern.manager.queue.Bodies;
import io.postern.manager.queue.Disposal;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.reclaim.Reclaimer;
import io.postern.manager.routing.Poster;
import io.postern.manager.routing.Resolver;
import io.postern.manager.security.Security;
import io.postern.manager.session.Connections;
import io.postern.manager.session.Services;
import io.postern.manager.state.Log;
import io.postern.manager.status.Surveyor;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.Branches;
import io.postern.manager.transaction.Transactions;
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
  private final Connections connections;
  private final Mqsc mqsc;
  private final Reclaimer reclaimer;
  private final Surveyor surveyor;
  private final LongJobs jobs;
  private long commitWaitNs = Long.MAX_VALUE;

  /** Builds a core on recovered state. It is ready once its first turn is durable. */
  public Core(Log log, Host host, CoreSettings settings) {
    Scheduler scheduler = new Scheduler(host);
    Effects effects = new Effects(log, host);
    Bodies bodies =
        new Bodies(log, host, scheduler, effects, settings.cacheBytes(), settings.fragmentBytes());
    jobs = new LongJobs(log);
    Queues queues = new Queues(log, bodies, scheduler, jobs, new ByPost());
    Catalog catalog = new Catalog(log, queues, settings.name(), settings.definesByDefault());
    Temporaries temporaries = new Temporaries(catalog, queues, log.budget());
    Subscriptions subscriptions = new Subscriptions(log, catalog, queues);
    Resolver resolver = new Resolver(catalog, temporaries);
    Poster poster = new Poster(log, host, catalog, resolver, queues, subscriptions);
    Transactions transactions = new Transactions(log, scheduler, catalog, queues, poster);
    Branches branches = new Branches(log, queues, scheduler, transactions);
    Security security = new Security(log, host, scheduler, catalog, temporaries, settings.token());
    Channels channels =
        new Channels(
            new Surroundings(
                host, log, scheduler, effects, queues, catalog, resolver, poster, security));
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
            poster,
            transactions,
            branches,
            channels,
            security);
    connections = new Connections(services, this::mqsc);
    mqsc = new Mqsc(services, connections, host);
    reclaimer = new Reclaimer(log, bodies.staging(), host, scheduler, effects);

    IntHashSet held = new IntHashSet();
    branches.claim(held);
    channels.claim(held);
    queues.recover(held);
    catalog.createIfNew(host.newId());
    channels.begin();
    Triggers triggers = new Triggers(catalog, queues, poster, scheduler);
    triggers.begin();
    surveyor = new Surveyor(services, connections, triggers);
  }

  public Services services() {
    return services;
  }

  public Connections connections() {
    return connections;
  }

  public Surveyor surveyor() {
    return surveyor;
  }

  public Mqsc mqsc() {
    return mqsc;
  }

  /**
   * Finishes what the input since the last turn began: one flush for each link, and one group for
   * the journal.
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
    services.queues().bodies().endTurn();
    reclaimer.check();
    connections.endTurn();
    services.log().budget().grantRequests();
    services.effects().flush();
    commitWaitNs = services.effects().commit();
    boolean busy = (services.queues().hasNews() && !reclaimer.isShortOfRoom()) || jobs.isReady();
    return busy ? 0 : services.scheduler().sleepMs();
  }

  private void dispatch() {
    if (!reclaimer.isShortOfRoom()) {
      services.queues().dispatch();
    }
  }

  /** How soon after the last turn its open group needs another, or {@link Long#MAX_VALUE}. */
  public long commitWaitNs() {
    return commitWaitNs;
  }

  /** Queues come before routing, which is built on them, so they reach it through this. */
  private final class ByPost implements Disposal {
    @Override
    public void expired(Envelope message) {
      services.poster().expired(message);
    }

    @Override
    public boolean backOut(Envelope message, LocalQueue from) {
      return services.poster().backOut(message, from);
    }
  }
}
