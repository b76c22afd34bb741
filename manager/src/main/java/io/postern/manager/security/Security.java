package io.postern.manager.security;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.definition.Definition;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.frame.ConnectionFrame.Hello;

/** The parts that decide who gets in and who may do what. Owned by the core's thread. */
public final class Security {
  private final Catalog catalog;
  private final TemporaryCatalog temporaries;
  private final AuthorityRecords authorityRecords;
  private final ChannelRules rules;
  private final Authenticator authenticator;
  private final ConnectionAuthorizer authorizer;
  private final Refreshes refreshes;

  public Security(
      Log log,
      Host host,
      Scheduler scheduler,
      Catalog catalog,
      TemporaryCatalog temporaries,
      String token) {
    this.catalog = catalog;
    this.temporaries = temporaries;
    authorityRecords = new AuthorityRecords(log, catalog);
    rules = new ChannelRules(log, catalog);
    RuleMatcher matcher = new RuleMatcher(catalog, rules::all);
    authenticator = new Authenticator(catalog, host, scheduler, matcher, token);
    refreshes = new Refreshes(log, host, authenticator);
    authorizer =
        new ConnectionAuthorizer(
            catalog,
            authenticator,
            matcher,
            (who, asPartner) -> permissions(who).checkConnect(asPartner),
            host.tls().serves());
  }

  /** Whether a change to an object can take away what an open connection was allowed. */
  public static boolean dependsOn(Definition changed) {
    return switch (changed.type()) {
      case QMGR, USER, CHANNEL, AUTHINFO, TOPIC, QALIAS -> true;
      case QLOCAL, QREMOTE, QMODEL, PROCESS, SUB -> false;
    };
  }

  public AuthorityRecords authorityRecords() {
    return authorityRecords;
  }

  public ChannelRules rules() {
    return rules;
  }

  public Authenticator authenticator() {
    return authenticator;
  }

  public Refreshes refreshes() {
    return refreshes;
  }

  public ConnectionAuthorizer authorizer() {
    return authorizer;
  }

  public Permissions permissions(Identity identity) {
    return permissions(identity, "");
  }

  public Permissions permissions(Identity identity, String application) {
    return new Permissions(
        identity, !application.equals(Hello.MESSAGE_TOOL), authorityRecords, catalog, temporaries);
  }
}
