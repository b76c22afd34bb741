package io.postern.manager.security;

import io.postern.manager.catalog.Definitions;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Utf8;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Checks passwords, and throttles repeated failures. A user that does not exist costs the same time
 * and gets the same error as a wrong password. Owned by the core's thread.
 */
final class PasswordChecker {
  private static final int FREE_FAILURES_PER_USER = 5;
  private static final int FREE_FAILURES_PER_ADDRESS = 32;
  private static final int MAX_WAITING_HASHES = 64;
  private static final int MAX_WAITING_ALIKE = 2048;

  private final Definitions catalog;
  private final Host host;
  private final Scheduler scheduler;
  private final LoginThrottle byUser = new LoginThrottle(FREE_FAILURES_PER_USER);
  private final LoginThrottle byAddress = new LoginThrottle(FREE_FAILURES_PER_ADDRESS);

  /** A quick digest of each user's password that has passed, so that only a first login is slow. */
  private final Map<String, String> proven = new HashMap<>();

  /** A pool that opens many connections at once has its password hashed, and charged, only once. */
  private final Map<String, List<Consumer<Boolean>>> waiting = new HashMap<>();

  private int waitingAlike;

  PasswordChecker(Definitions catalog, Host host, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.catalog = catalog;
    this.host = host;
    catalog.onChange(
        changed -> {
          if (changed.type() == ObjectType.USER) {
            proven.remove(changed.name());
          }
        });
  }

  /**
   * Says whether a password is right, now or once it has been hashed.
   *
   * @throws Refusal if the caller has to wait, without a look at the password
   */
  void check(String user, String password, String address, Consumer<Boolean> verdict) {
    String caller = digest(address, user);
    String attempt = digest(hashOf(user), user, password);
    List<Consumer<Boolean>> alike = waiting.get(caller + attempt);
    if (alike != null && waitingAlike < MAX_WAITING_ALIKE) {
      waitingAlike++;
      alike.add(verdict);
      return;
    }
    checkThrottle(caller, address);
    if (attempt.equals(proven.get(user))) {
      verdict.accept(true);
      return;
    }
    // The charge comes first, or guesses could be tried against the quick digest in a burst.
    byUser.charge(caller, scheduler.monotonicMs());
    byAddress.charge(address, scheduler.monotonicMs());
    if (alike != null || waiting.size() >= MAX_WAITING_HASHES) {
      throw Reason.Q_MGR_NOT_AVAILABLE.because("Too many logins are being checked. Try again soon");
    }
    List<Consumer<Boolean>> askers = new ArrayList<>(List.of(verdict));
    waiting.put(caller + attempt, askers);
    hash(
        user,
        password,
        right -> {
          waiting.remove(caller + attempt);
          waitingAlike -= askers.size() - 1;
          if (right) {
            proven.put(user, attempt);
            byUser.refund(caller);
            byAddress.refund(address);
          }
          askers.forEach(asker -> asker.accept(right));
        });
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

  private void hash(String user, String password, Consumer<Boolean> verdict) {
    String own = hashOf(user);
    String used = own.isEmpty() ? decoy() : own;
    host.compute(
        () -> PasswordHash.matches(used, password),
        right -> verdict.accept(right && used.equals(hashOf(user))));
  }

  /** Another user's hash, which costs what this queue manager's hashes cost. */
  private String decoy() {
    return catalog.all(ObjectType.USER).stream()
        .map(user -> user.get(Attribute.PWHASH))
        .filter(hash -> !hash.isEmpty())
        .findFirst()
        .orElse("");
  }

  private String hashOf(String user) {
    Definition defined = catalog.find(ObjectType.USER, user);
    return defined == null ? "" : defined.get(Attribute.PWHASH);
  }

  private static String digest(String... texts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      for (String text : texts) {
        digest.update(Utf8.encode(text.length() + ":" + text));
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
