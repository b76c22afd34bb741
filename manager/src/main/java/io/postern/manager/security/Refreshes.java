package io.postern.manager.security;

import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.turn.Host;
import io.postern.transport.Fields;

/**
 * Records each REFRESH SECURITY, so that {@link FollowerLogins} does the same at the other
 * replicas. Owned by the core's thread.
 */
public final class Refreshes {
  static final String REGISTER = "security-refreshes";
  static final String KEYS = "keys";
  static final String LOGINS = "logins";

  private final Register<String> latest;
  private final Host host;
  private final Authenticator authenticator;

  Refreshes(Log log, Host host, Authenticator authenticator) {
    this.host = host;
    this.authenticator = authenticator;
    latest = new Register<>(log, REGISTER, Fields::writeText, Fields::readText);
  }

  /** Has every replica forget what the directory has said. */
  public void forgetLogins() {
    authenticator.refresh();
    latest.put(LOGINS, host.newId().toString());
  }

  /** Has the other replicas read their stores again, as this one has. */
  public void keysReloaded() {
    latest.put(KEYS, host.newId().toString());
  }
}
