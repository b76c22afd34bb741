package io.postern.manager.core;

import com.carrotsearch.hppc.IntHashSet;
import io.postern.manager.admin.DisplayTables;
import io.postern.manager.admin.Mqsc;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.channel.Channels;
import io.postern.manager.channel.PartnerConnector;
import io.postern.manager.channel.ReceiverAgents;
import io.postern.manager.operator.MessageAdministration;
import io.postern.manager.operator.MessageWriter;
import io.postern.manager.operator.Places;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageCache;
import io.postern.manager.queue.Queues;
import io.postern.manager.queue.UndeliveredHandler;
import io.postern.manager.reclaim.Reclaimer;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Router;
import io.postern.manager.security.Authenticator;
import io.postern.manager.security.Security;
import io.postern.manager.session.AsyncSendGrants;
import io.postern.manager.session.ConnectionRequests;
import io.postern.manager.session.Consumers;
import io.postern.manager.session.DeduplicationState;
import io.postern.manager.session.Handshake;
import io.postern.manager.session.InboundFlowControl;
import io.postern.manager.session.Inquiries;
import io.postern.manager.session.OperatorRequests;
import io.postern.manager.session.ServerConnection;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.session.SessionFactory;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.Log;
import io.postern.manager.status.BranchStatusCollector;
import io.postern.manager.status.InDoubtLog;
import io.postern.manager.status.QueueStatusCollector;
import io.postern.manager.status.StatusCollector;
import io.postern.manager.topic.DefinedSubscriptions;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.TransactionCoordinator;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.trigger.Triggers;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.GroupCommitWindow;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.LongJobs;
import io.postern.manager.turn.Scheduler;
import io.postern.store.Journal;
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.Transport;

/**
 * The queue manager as a state machine. It takes no lock and does no I/O: frames and callbacks come
 * in on one thread, each followed sooner or later by a {@link #turn}.
 *
 * <p>It is built on a loaded {@link DurableState}, then {@linkplain #activate activated}, and at
 * last {@linkplain #close closed}. Neither it nor its state is used again.
 */
public final class Core {
  private final Log log;
  private final Scheduler scheduler;
  private final Effects effects;
  private final MessageCache cache;
  private final Queues queues;
  private final Catalog catalog;
  private final Subscriptions subscriptions;
  private final Router router;
  private final XaBranches branches;
  private final Security security;
  private final Channels channels;
  private final AsyncSendGrants asyncGrants;
  private final Handshake handshake;
  private final ConnectionRequests requests;
  private final ServerConnections connections;
  private final Mqsc mqsc;
  private final Reclaimer reclaimer;
  private final StatusCollector statusCollector;
  private final InDoubtLog inDoubtLog;
  private final LongJobs jobs;
  private final DeduplicationState deduplication;
  private final Triggers triggers;
  private final Host host;
  private Phase phase = Phase.BUILT;
  private long submitWaitNs = Long.MAX_VALUE;

  private enum Phase {
    BUILT,
    ACTIVE,
    CLOSED
  }

  /**
   * Wires the parts to the state that a journal's records add up to. It writes and starts nothing.
   */
  public Core(DurableState state, Journal journal, Host host, CoreSettings settings) {
    this.host = host;
    log = new Log(state, journal, settings.budget().lease());
    scheduler = new Scheduler(host);
    effects = new Effects(log, new GroupCommitWindow(host::nowNs));
    cache =
        new MessageCache(
            log, host, scheduler, effects, settings.cacheBytes(), settings.fragmentBytes());
    jobs = new LongJobs(log);
    queues = new Queues(log, cache, scheduler, jobs, new RouterDisposal());
    catalog = new Catalog(log, queues, settings.name(), settings.definesByDefault());
    TemporaryCatalog temporaries = new TemporaryCatalog(catalog, queues, log.budget());
    subscriptions = new Subscriptions(log, catalog, queues);
    NameResolver resolver =
        new NameResolver(
            catalog, temporaries, subscriptions, new DefinedSubscriptions(catalog, log.budget()));
    router = new Router(log, host, scheduler, catalog, resolver, queues, subscriptions);
    TransactionCoordinator transactions =
        new TransactionCoordinator(log, scheduler, catalog, queues, router);
    branches = new XaBranches(log, queues, scheduler, transactions);
    security = new Security(log, host, scheduler, catalog, temporaries, settings.token());
    PartnerConnector connector = new PartnerConnector(host, scheduler, effects, catalog);
    ReceiverAgents receivers =
        new ReceiverAgents(log, scheduler, queues, catalog, resolver, router, security);
    channels = new Channels(log, scheduler, queues, catalog, router, connector, receivers);

    asyncGrants = new AsyncSendGrants(router.capacity(), scheduler);
    Consumers consumers =
        new Consumers(scheduler, queues, router.deliveryReports(), resolver, subscriptions);
    deduplication = new DeduplicationState(log, scheduler);
    SessionFactory sessions =
        new SessionFactory(
            resolver, router, transactions, branches, asyncGrants, consumers, deduplication);
    handshake =
        new Handshake(
            log.budget(),
            scheduler,
            catalog,
            security,
            sessions,
            settings.group(),
            settings.stopSwitch());
    connections = new ServerConnections(scheduler, temporaries, branches, asyncGrants);
    catalog.onChange(consumers::definitionChanged);
    catalog.onChange(changed -> asyncGrants.invalidateAll());
    catalog.onChange(connections::recheckSoon);

    triggers = new Triggers(catalog, queues, router, scheduler);

    BranchStatusCollector branchStatus = new BranchStatusCollector(scheduler, queues, branches);
    inDoubtLog = new InDoubtLog(scheduler, branches, branchStatus);
    statusCollector = newStatusCollector(temporaries, resolver, branchStatus);
    MessageAdministration messages = newMessageAdministration(resolver);
    mqsc = newMqsc(settings, messages);
    Inquiries inquiries = new Inquiries(scheduler, catalog, branches);
    requests =
        new ConnectionRequests(
            temporaries,
            subscriptions,
            resolver,
            asyncGrants,
            connections,
            inquiries,
            new OperatorRequests(mqsc, messages));
    reclaimer = new Reclaimer(log, cache.staging(), host, scheduler, effects);
  }

  private MessageAdministration newMessageAdministration(NameResolver resolver) {
    return new MessageAdministration(
        log,
        host,
        scheduler,
        jobs,
        new Places(queues, resolver, subscriptions),
        new MessageWriter(log, scheduler, queues, resolver, router, subscriptions));
  }

  private StatusCollector newStatusCollector(
      TemporaryCatalog temporaries, NameResolver resolver, BranchStatusCollector branchStatus) {
    QueueStatusCollector queueStatus =
        new QueueStatusCollector(scheduler, queues, catalog, temporaries, resolver, router.keys());
    return new StatusCollector(
        queueStatus, branchStatus, catalog, subscriptions, channels, connections, triggers);
  }

  private Mqsc newMqsc(CoreSettings settings, MessageAdministration messages) {
    DisplayTables tables = new DisplayTables(catalog, subscriptions, channels, connections);
    Mqsc all = new Mqsc(scheduler, log.budget(), tables, statusCollector, queues.tracer());
    all.addObjectCommands(log, host, catalog, queues, branches, channels, subscriptions);
    all.addSecurityCommands(host, catalog, security);
    all.addOperatorCommands(catalog, channels, branches, connections);
    all.addMessageCommands(messages);
    all.addReplicaCommands(settings.group(), catalog, effects);
    return all;
  }

  /**
   * Rebuilds the queues, writes what a start must write, and starts channels, triggers and timers.
   * It asks nothing of the host's other threads before the first turn.
   */
  public void activate() {
    if (phase != Phase.BUILT) {
      throw new IllegalStateException("A core is activated only once");
    }
    phase = Phase.ACTIVE;
    deduplication.activate();
    IntHashSet held = new IntHashSet();
    branches.addHeldSlots(held);
    channels.addHeldSlots(held);
    queues.recover(held);
    branches.activate();
    catalog.createIfNew(host.newId());
    channels.begin();
    triggers.begin();
    inDoubtLog.begin();
  }

  /**
   * Closes every connection and channel with a reason, and gives back all memory. Timers and long
   * jobs end, since they run only in turns, and the open write batch is never submitted. It touches
   * no queue, so it is safe after a fault. The caller then passes on no more frames or callbacks.
   */
  public void close(Refusal why) {
    if (phase != Phase.CLOSED) {
      phase = Phase.CLOSED;
      effects.close(why);
      queues.tracer().close();
      log.budget().endLease();
    }
  }

  /** Takes a new transport, from a client or from the sending end of a channel. */
  public Transport.Listener accept(Transport transport) {
    if (phase != Phase.ACTIVE) {
      throw new IllegalStateException("The core is not active");
    }
    return new ServerConnection(
        transport,
        effects,
        handler -> new InboundFlowControl(log, effects, cache, transport, handler),
        handshake,
        connections,
        requests,
        channels);
  }

  /** Tells clients and partners of a change in this leader's group. */
  public void groupChanged() {
    connections.announceGroup();
  }

  /** Runs a task once all that is written so far is durable. */
  public void whenDurable(Runnable task) {
    effects.whenDurable(task);
  }

  // These are for whoever runs the core. No part of the core is given the core.

  public Log log() {
    return log;
  }

  public Queues queues() {
    return queues;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Subscriptions subscriptions() {
    return subscriptions;
  }

  public XaBranches branches() {
    return branches;
  }

  public Authenticator authenticator() {
    return security.authenticator();
  }

  public Channels channels() {
    return channels;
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
    if (phase != Phase.ACTIVE) {
      return Long.MAX_VALUE;
    }
    effects.release();
    // Content that has just been read goes to its readers before a trim of the cache can drop it.
    dispatch();
    jobs.run();
    scheduler.runDue();
    dispatch();
    cache.endTurn();
    reclaimer.check();
    asyncGrants.revokeIfShort();
    log.budget().grantRequests();
    effects.flush();
    submitWaitNs = effects.submit();
    scheduler.endTurn();
    boolean busy =
        (queues.hasWork() && !reclaimer.isShortOfRoom())
            || jobs.isReady()
            || effects.hasUnflushed();
    return busy ? 0 : scheduler.sleepMs();
  }

  private void dispatch() {
    if (!reclaimer.isShortOfRoom()) {
      queues.dispatch();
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
      router.expired(message);
    }

    @Override
    public boolean backOut(Envelope message, LocalQueue from) {
      return router.disposal().backOut(message, from);
    }
  }
}
