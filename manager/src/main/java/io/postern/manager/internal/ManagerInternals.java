package io.postern.manager.internal;

import io.postern.manager.QueueManager;
import io.postern.manager.core.Core;
import io.postern.manager.core.CoreLoop;
import io.postern.manager.core.Replica;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.queue.Handle;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.security.Identity;
import io.postern.manager.status.Status;
import io.postern.manager.trace.TraceEvent;
import io.postern.manager.trace.TraceQuery;
import io.postern.store.SyncStats;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.net.Tls;
import java.net.InetAddress;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the console needs of a running queue manager, beyond its API. Any thread may call it.
 *
 * @param tls the keys, for another port that should present the same certificate
 * @param replica null for a lone queue manager
 */
public record ManagerInternals(CoreLoop loop, Tls tls, @Nullable Replica replica) {
  public static ManagerInternals of(QueueManager manager) {
    return new ManagerInternals(
        manager.unwrap(CoreLoop.class),
        manager.unwrap(Tls.class),
        manager.isReplica() ? manager.unwrap(Replica.class) : null);
  }

  /** Its group as it sees that, or null if it is a lone queue manager. */
  public @Nullable GroupStatus group() {
    return replica == null ? null : replica.status();
  }

  /** Whether it serves clients: it is a lone queue manager, or leads its group. */
  public boolean leads() {
    return !loop.stopped().isDone() && (replica == null || replica.status().leads());
  }

  /** Asks the core, or, in a running replica that has none, the fallback. */
  private <T> T ask(BiConsumer<Core, Consumer<T>> question, Function<Replica, T> fallback) {
    try {
      return loop.ask(question);
    } catch (Refusal noCore) {
      if (replica == null || loop.stopped().isDone()) {
        throw noCore;
      }
      return fallback.apply(replica);
    }
  }

  /** What it is doing now. Other work goes on while this is gathered. */
  public Status status() {
    return askLeader((core, answer) -> core.statusCollector().collect(answer));
  }

  private <T> T askLeader(BiConsumer<Core, Consumer<T>> question) {
    return ask(
        question,
        follower -> {
          throw Reason.Q_MGR_NOT_AVAILABLE.because(follower.status().whyNotLeading());
        });
  }

  /** Who has a queue or subscription open. Its name may end in the wildcard {@code *}. */
  public List<Handle> handles(String queue) {
    return askLeader(
        (core, answer) -> answer.accept(core.statusCollector().handles(queue).toList()));
  }

  /** The latest thousand events of the trace that match, oldest first. */
  public List<TraceEvent> trace(TraceQuery query) {
    return askLeader((core, answer) -> answer.accept(core.queues().tracer().find(query)));
  }

  /** As {@link #status}, except that a replica that does not lead has no objects. */
  public Status statusOrEmpty() {
    return ask((core, answer) -> core.statusCollector().collect(answer), follower -> Status.EMPTY);
  }

  /** How often and how long it has waited for the disk since it started, or began to lead. */
  public SyncStats syncs() {
    return ask(
        (core, answer) -> answer.accept(core.log().journal().syncs()),
        follower -> new SyncStats(0, 0));
  }

  /**
   * Checks an operator's credentials for another way in, such as a web page. They are those of a
   * user with ADMIN(YES) or ADMIN(READONLY), or from loopback the token under the name {@link
   * Identity#TOKEN_USER}. Failures are throttled and logged like any login's. It waits for the
   * check.
   *
   * @return {@link Role#ADMINISTRATOR} or {@link Role#READ_ONLY}
   * @throws Refusal saying why not
   */
  public Role logInToAdminister(String user, String password, InetAddress from) {
    Supplier<Role> answer =
        ask(
            (core, then) -> core.authenticator().checkOperator(user, password, from, then),
            follower -> follower.logins().checkOperator(user, password, from));
    return answer.get();
  }

  /** Whether a user is defined. Until then, callers on this machine need no credentials. */
  public boolean hasUsers() {
    return ask(
        (core, answer) -> answer.accept(core.authenticator().anyUser()),
        follower -> follower.logins().anyUser());
  }
}
