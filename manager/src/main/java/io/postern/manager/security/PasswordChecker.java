package io.postern.manager.security;

import io.postern.manager.security.PasswordSource.Accepted;
import io.postern.manager.security.PasswordSource.Verdict;
import io.postern.manager.security.PasswordSource.Wrong;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.Sha256;
import io.postern.transport.Utf8;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Guards a source of passwords: it throttles repeated failures, and spares it repeated questions.
 * Owned by the core's thread.
 */
final class PasswordChecker {
  private static final int FREE_FAILURES_PER_USER = 5;
  private static final int FREE_FAILURES_PER_ADDRESS = 32;
  private static final int MAX_WAITING = 64;
  private static final int MAX_WAITING_ALIKE = 2048;
  private static final int MAX_PROVEN = 10_000;

  private final PasswordSource source;
  private final Scheduler scheduler;
  private final LoginThrottle byUser = new LoginThrottle(FREE_FAILURES_PER_USER);
  private final LoginThrottle byAddress = new LoginThrottle(FREE_FAILURES_PER_ADDRESS);

  /**
   * By a quick digest of each login that has passed, oldest first, so that only the first is slow.
   */
  private final Map<String, Proven> proven = new LinkedHashMap<>();

  /**
   * A pool that opens many connections at once has its password checked, and charged, only once.
   */
  private final Map<String, List<Consumer<Verdict>>> waiting = new HashMap<>();

  private int waitingAlike;

  private record Proven(Accepted verdict, long atMs) {}

  PasswordChecker(PasswordSource source, Scheduler scheduler) {
    this.source = source;
    this.scheduler = scheduler;
  }

  /**
   * Says whether a password is right, now or once the source has answered.
   *
   * @throws Refusal if the caller has to wait, without a look at the password
   */
  void check(String user, String password, String address, Consumer<Verdict> then) {
    // A directory takes a name in any case, and with blanks around it.
    String caller = digest(address, user.strip().toLowerCase(Locale.ROOT));
    String attempt = digest(source.version(user), user, password);
    List<Consumer<Verdict>> alike = waiting.get(caller + attempt);
    if (alike != null && waitingAlike < MAX_WAITING_ALIKE) {
      waitingAlike++;
      alike.add(then);
      return;
    }
    // During an outage one login at a time finds out whether it is over.
    Optional<Refusal> outage = source.outage();
    if (outage.isPresent() && !waiting.isEmpty()) {
      throw outage.get();
    }
    checkThrottle(caller, address);
    Proven known = proven.get(attempt);
    if (known != null && scheduler.monotonicMs() - known.atMs < source.rememberMs()) {
      then.accept(known.verdict);
      return;
    }
    // The charge comes first, or guesses could be tried against the quick digest in a burst.
    byUser.charge(caller, scheduler.monotonicMs());
    byAddress.charge(address, scheduler.monotonicMs());
    if (alike != null || waiting.size() >= MAX_WAITING) {
      throw Reason.Q_MGR_NOT_AVAILABLE.because("Too many logins are being checked. Try again soon");
    }
    List<Consumer<Verdict>> askers = new ArrayList<>(List.of(then));
    waiting.put(caller + attempt, askers);
    source.check(
        user,
        password,
        verdict -> {
          waiting.remove(caller + attempt);
          waitingAlike -= askers.size() - 1;
          if (verdict instanceof Accepted accepted) {
            remember(attempt, accepted);
          }
          if (!(verdict instanceof Wrong)) {
            byUser.refund(caller);
            byAddress.refund(address);
          }
          askers.forEach(asker -> asker.accept(verdict));
        });
  }

  private void remember(String attempt, Accepted verdict) {
    proven.remove(attempt);
    proven.put(attempt, new Proven(verdict, scheduler.monotonicMs()));
    if (proven.size() > MAX_PROVEN) {
      proven.remove(proven.keySet().iterator().next());
    }
  }

  private void checkThrottle(String caller, String address) {
    String text = "Too many logins from " + address + " have failed. Wait a minute";
    if (byUser.isThrottled(caller, scheduler.monotonicMs())) {
      throw Reason.NOT_AUTHORIZED.because(text);
    }
    if (byAddress.isThrottled(address, scheduler.monotonicMs())) {
      // Another client at this address may be the cause, so the reason lets a client keep
      // reconnecting.
      throw Reason.Q_MGR_NOT_AVAILABLE.because(text);
    }
  }

  private static String digest(String... texts) {
    MessageDigest digest = Sha256.newDigest();
    for (String text : texts) {
      digest.update(Utf8.encode(text.length() + ":" + text));
    }
    return HexFormat.of().formatHex(digest.digest());
  }
}
