package io.postern.manager.internal;

import io.postern.manager.QueueManager;
import io.postern.manager.core.CoreLoop;
import io.postern.manager.security.Identity;
import io.postern.manager.status.Status;
import io.postern.store.SyncStats;
import io.postern.transport.Refusal;
import io.postern.transport.net.Tls;
import java.net.InetAddress;
import java.util.Optional;

/**
 * What the console needs of a running queue manager, beyond its API. Any thread may call it.
 *
 * @param tls the keys, for another port that should present the same certificate
 */
public record ManagerInternals(CoreLoop loop, Tls tls) {
  public static ManagerInternals of(QueueManager manager) {
    return new ManagerInternals(manager.unwrap(CoreLoop.class), manager.unwrap(Tls.class));
  }

  /** What it is doing now. Other work goes on while this is gathered. */
  public Status status() {
    return loop.ask((core, answer) -> core.statusCollector().collect(answer));
  }

  /** How often and how long it has waited for the disk since it started, or began to lead. */
  public SyncStats syncs() {
    return loop.ask((core, answer) -> answer.accept(core.log().journal().syncs()));
  }

  /**
   * Checks an administrator's credentials for another way in, such as a web page. They are those of
   * a user with ADMIN(YES), or from loopback the token under the name {@link Identity#TOKEN_USER}.
   * Failures are throttled and logged like any login's. It waits for the hash.
   *
   * @throws Refusal saying why not
   */
  public void logInToAdminister(String user, String password, InetAddress from) {
    Optional<Refusal> refusal =
        loop.ask(
            (core, answer) ->
                core.authenticator().checkAdministrator(user, password, from, answer));
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  /** Whether a user is defined. Until then, callers on this machine need no credentials. */
  public boolean hasUsers() {
    return loop.ask((core, answer) -> answer.accept(core.authenticator().anyUser()));
  }
}
