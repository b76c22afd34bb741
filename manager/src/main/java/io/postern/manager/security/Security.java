package io.postern.manager.security;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.Temporaries;
import io.postern.manager.definition.Definition;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.frame.ConnectionFrame.Hello;

/** The parts that decide who gets in and who may do what. Owned by the core's thread. */
public final class Security {
  private final Catalog catalog;
  private final Temporaries temporaries;
  private final Grants grants;
  private final ChannelRules rules;
  private final Logins logins;
  private final Gate gate;

  public Security(
      Log log,
      Host host,
      Scheduler scheduler,
      Catalog catalog,
      Temporaries temporaries,
      String token) {
    this.catalog = catalog;
    this.temporaries = temporaries;
    grants = new Grants(log, catalog);
    rules = new ChannelRules(log, catalog);
    logins = new Logins(catalog, host, scheduler, rules, token);
    gate = new Gate(this, catalog, host.tls().serves());
  }

  /** Whether a change to an object can take away what an open connection was allowed. */
  public static boolean dependsOn(Definition changed) {
    return switch (changed.type()) {
      case QMGR, USER, CHANNEL, AUTHINFO, TOPIC, QALIAS -> true;
      case QLOCAL, QREMOTE, QMODEL, PROCESS -> false;
    };
  }

  public Grants grants() {
    return grants;
  }

  public ChannelRules rules() {
    return rules;
  }

  public Logins logins() {
    return logins;
  }

  public Gate gate() {
    return gate;
  }

  public Permits permits(Identity identity) {
    return permits(identity, "");
  }

  public Permits permits(Identity identity, String application) {
    return new Permits(
        identity, !application.equals(Hello.MESSAGE_TOOL), grants, catalog, temporaries);
  }
}
