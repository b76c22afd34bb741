package io.postern.manager.security;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.state.JournalRecord;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.turn.Clock;
import io.postern.manager.turn.Scheduler;
import io.postern.manager.turn.Workers;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks administrators at a replica that has no core, with the same {@link Authenticator} as a
 * leader's, and the users that the replica has applied so far. While those are not known, only the
 * token passes. Any thread may call it: a thread of its own stands in for the core's.
 */
public final class FollowerLogins {
  private static final Logger LOG = LoggerFactory.getLogger(FollowerLogins.class);
  private static final int IDLE_SECONDS = 10;

  private final ScheduledExecutorService thread = onDemand("postern-logins", 1);
  private final ScheduledExecutorService hasher = onDemand("postern-logins-hash", 1);
  private final ScheduledExecutorService caller =
      onDemand("postern-logins-call", Workers.CALLING_THREADS);
  private final Tls tls;
  private final LoginRecords records = new LoginRecords();
  private final Map<String, byte[]> refreshes = new HashMap<>();
  private final Scheduler scheduler;
  private final Authenticator authenticator;
  private final ConnectionAuthorizer authorizer;
  private @Nullable Future<?> timer;
  private boolean replayed;

  /** Until a leader has said what is committed, a replica has applied only its last snapshot. */
  private volatile boolean metLeader;

  public FollowerLogins(String token, Tls tls) {
    this.tls = tls;
    LoginHost host = new LoginHost();
    scheduler = new Scheduler(host);
    RuleMatcher rules = new RuleMatcher(records, records::rules);
    authenticator = new Authenticator(records, host, scheduler, rules, token);
    // Only administrators get anywhere here, and they need no authority record.
    authorizer =
        new ConnectionAuthorizer(
            records, authenticator, rules, (who, asPartner) -> {}, tls.serves());
  }

  /** Its threads end when idle, so it needs no closing. */
  private static ScheduledExecutorService onDemand(String name, int threads) {
    var executor = new ScheduledThreadPoolExecutor(threads, new DefaultThreadFactory(name, true));
    executor.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    executor.allowCoreThreadTimeOut(true);
    executor.setRemoveOnCancelPolicy(true);
    return executor;
  }

  /** Drops all users, before a replay or because a core now has them. */
  public void forget() {
    thread.execute(
        () -> {
          replayed = false;
          records.clear();
        });
  }

  /** Takes each record of the journal, in order. */
  public void apply(JournalRecord record) {
    if (LoginRecords.concerns(record)) {
      thread.execute(() -> records.apply(record));
    } else if (record instanceof Registered put && put.register().equals(Refreshes.REGISTER)) {
      thread.execute(() -> refresh(put));
    }
  }

  private void refresh(Registered entry) {
    // A replay, or the reclaiming of a segment, brings an entry again.
    if (Arrays.equals(refreshes.put(entry.key(), entry.value()), entry.value())) {
      return;
    }
    if (entry.key().equals(Refreshes.LOGINS)) {
      authenticator.refresh();
    } else if (tls.hasStores()) {
      try {
        tls.reload();
      } catch (Refusal refusal) {
        LOG.warn("{}. The old keys stay in use", refusal.forLog());
      }
    }
  }

  /** Every record of the journal so far has been applied. */
  public void replayed() {
    thread.execute(() -> replayed = true);
  }

  public void metLeader() {
    metLeader = true;
  }

  private boolean knowsUsers() {
    return replayed && metLeader;
  }

  /** Whether there are users, or may be. */
  public boolean anyUser() {
    return CompletableFuture.supplyAsync(() -> !knowsUsers() || authenticator.anyUser(), thread)
        .join();
  }

  /** Waits for the answer of {@link Authenticator#checkOperator}. */
  public Supplier<Role> checkOperator(String user, String password, InetAddress from) {
    CompletableFuture<Supplier<Role>> answer = new CompletableFuture<>();
    turn(
        () -> {
          if (canCheck(user)) {
            authenticator.checkOperator(user, password, from, answer::complete);
          } else {
            answer.complete(
                () -> {
                  throw usersUnknown();
                });
          }
        });
    return answer.join();
  }

  /**
   * Admits a caller as a leader would on the default channel. The answer comes on another thread.
   */
  void admit(
      Transport transport, Hello hello, Consumer<Identity> admitted, Consumer<Refusal> refused) {
    Consumer<Login> passed =
        login -> {
          try {
            admitted.accept(new Admission(authorizer, login, transport).ofClient(""));
          } catch (Refusal refusal) {
            refused.accept(refusal);
          }
        };
    turn(
        () -> {
          if (canCheck(hello.user())) {
            authorizer.logIn(transport, hello.user(), hello.password(), passed, refused);
          } else {
            refused.accept(usersUnknown());
          }
        });
  }

  private boolean canCheck(String user) {
    return knowsUsers() || user.equals(Identity.TOKEN_USER);
  }

  private static Refusal usersUnknown() {
    return Reason.Q_MGR_NOT_AVAILABLE.because(
        "This replica does not know the users until it has caught up with a leader. Use the token");
  }

  /** Runs a task on the thread, and then the timers, which delay refusals. */
  private void turn(Runnable task) {
    thread.execute(
        () -> {
          task.run();
          scheduler.runDue();
          if (timer != null) {
            timer.cancel(false);
          }
          long sleepMs = scheduler.sleepMs();
          timer =
              sleepMs == Long.MAX_VALUE
                  ? null
                  : thread.schedule(() -> turn(() -> {}), sleepMs, TimeUnit.MILLISECONDS);
        });
  }

  /** The clocks and threads that a login needs. */
  private final class LoginHost implements Clock, Workers {
    @Override
    public long nowMs() {
      return System.currentTimeMillis();
    }

    @Override
    public long nowNs() {
      return System.nanoTime();
    }

    @Override
    public <T> void compute(Callable<T> work, Consumer<T> then) {
      hasher.execute(() -> perform(work, then));
    }

    @Override
    public <T> void callOut(Callable<T> work, Consumer<T> then) {
      caller.execute(() -> perform(work, then));
    }

    private <T> void perform(Callable<T> work, Consumer<T> then) {
      try {
        T result = work.call();
        turn(() -> then.accept(result));
      } catch (Exception e) {
        throw new IllegalStateException("A password could not be checked", e);
      }
    }

    @Override
    public Tls tls() {
      return tls;
    }
  }
}
