package io.postern.manager.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.catalog.Definitions;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.PasswordCheck;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.DirectoryRules;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.Login.Proof;
import io.postern.manager.security.PasswordSource.Accepted;
import io.postern.manager.security.PasswordSource.Unchecked;
import io.postern.manager.security.PasswordSource.Verdict;
import io.postern.manager.turn.Scheduler;
import io.postern.manager.turn.Workers;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the name and the password that a caller gives. Owned by the core's thread. */
public final class Authenticator {
  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);

  /** A delayed refusal keeps its connection in memory, even if the caller has hung up. */
  private static final int MAX_DELAYED_REFUSALS = 1024;

  private final Definitions catalog;
  private final Scheduler scheduler;
  private final RuleMatcher rules;
  private final DefinedPasswords defined;
  private final DirectoryPasswords directory;

  /**
   * Each has its own throttle and its own line, so a directory's troubles hold up no defined user.
   */
  private final PasswordChecker definedChecker;

  private final PasswordChecker directoryChecker;

  private final String token;
  private @Nullable Boolean anyUser;
  private int delayedRefusals;

  Authenticator(
      Definitions catalog, Workers workers, Scheduler scheduler, RuleMatcher rules, String token) {
    this.catalog = catalog;
    this.scheduler = scheduler;
    this.rules = rules;
    this.token = token;
    defined = new DefinedPasswords(catalog, workers);
    directory = new DirectoryPasswords(this::policy, workers);
    definedChecker = new PasswordChecker(defined, scheduler);
    directoryChecker = new PasswordChecker(directory, scheduler);
    catalog.onChange(this::changed);
  }

  private void changed(Definition object) {
    if (object.type() == ObjectType.USER) {
      anyUser = null;
    } else if (object.type() == ObjectType.AUTHINFO || object.type() == ObjectType.QMGR) {
      refresh();
    }
  }

  /** Forgets what the directory has said. */
  void refresh() {
    directory.forget();
  }

  private boolean usesDirectory() {
    return DirectoryRules.isDirectory(policy());
  }

  /** A name that has a password here is never the directory's, so its user always gets in. */
  private boolean belongsToDirectory(String user) {
    return usesDirectory() && !defined.hasPassword(user);
  }

  /** Whether a user is defined, or a directory has the users. */
  public boolean anyUser() {
    if (anyUser == null) {
      anyUser = !catalog.all(ObjectType.USER).isEmpty();
    }
    return anyUser || usesDirectory();
  }

  /** Refuses a login whose password no longer counts. */
  void checkStillKnown(Login login) {
    if (login.entry() != null && !belongsToDirectory(login.user())) {
      throw Reason.NOT_AUTHORIZED.because(
          "User " + login.user() + " is no longer one of a directory");
    }
    if (login.entry() == null && catalog.find(ObjectType.USER, login.user()) == null) {
      throw Reason.NOT_AUTHORIZED.because("User " + login.user() + " has been deleted");
    }
  }

  Identity identityOf(Login login) {
    DirectoryUser entry = login.entry();
    Role role = roleOf(login.user());
    if (entry == null) {
      return new Identity(login.user(), role);
    }
    if (entry.isIn(policy().get(Attribute.ADMINGRP))) {
      role = Role.ADMINISTRATOR;
    } else if (role == Role.APPLICATION && entry.isIn(policy().get(Attribute.READGRP))) {
      role = Role.READ_ONLY;
    }
    return new Identity(login.user(), role, entry.names());
  }

  Role roleOf(String user) {
    if (user.equals(Identity.TOKEN_USER)) {
      return Role.ADMINISTRATOR;
    }
    Definition found = catalog.find(ObjectType.USER, user);
    return found == null ? Role.APPLICATION : found.get(Attribute.ADMIN);
  }

  /**
   * Calls {@code passed} or {@code refused}, now or once the password has been checked. A login
   * without proof passes, since a certificate may still authenticate it.
   *
   * @param from null for a caller in this JVM
   */
  void check(
      String user,
      String password,
      @Nullable InetAddress from,
      Consumer<Login> passed,
      Consumer<Refusal> refused) {
    if (isToken(user, password, from)) {
      passed.accept(new Login(user, Proof.TOKEN));
      return;
    }
    Consumer<Refusal> failed = why -> fail(user, from, why, refused);
    try {
      rules.checkAddress(from);
      if (user.startsWith("*")) {
        failed.accept(wrong());
      } else if (password.isEmpty() || !anyUser()) {
        passed.accept(new Login(user, Proof.NONE));
      } else {
        PasswordChecker passwords = belongsToDirectory(user) ? directoryChecker : definedChecker;
        passwords.check(
            user,
            password,
            AddressPattern.show(from),
            verdict -> conclude(verdict, from, passed, failed));
      }
    } catch (Refusal refusal) {
      failed.accept(refusal);
    }
  }

  private void conclude(
      Verdict verdict,
      @Nullable InetAddress from,
      Consumer<Login> passed,
      Consumer<Refusal> failed) {
    if (verdict instanceof Accepted accepted) {
      // The directory also finds a defined user's name in another case, or under another field.
      if (accepted.login().entry() != null && !belongsToDirectory(accepted.login().user())) {
        LOG.warn("The directory's user {} is hidden by DEFINE USER", accepted.login().user());
        failed.accept(wrong());
        return;
      }
      if (accepted.isOld()) {
        LOG.info(
            "User {} gave its old password, from {}",
            accepted.login().user(),
            AddressPattern.show(from));
      }
      passed.accept(accepted.login());
    } else {
      failed.accept(verdict instanceof Unchecked unchecked ? unchecked.why() : wrong());
    }
  }

  /** Checks a caller who must be an administrator or a read-only user. The answer may throw. */
  public void checkOperator(
      String user, String password, InetAddress from, Consumer<Supplier<Role>> answer) {
    Consumer<Refusal> refused =
        why ->
            answer.accept(
                () -> {
                  throw why;
                });
    Consumer<Login> passed =
        login -> {
          Role role = identityOf(login).role();
          if (login.proof() == Proof.NONE) {
            fail(user, from, wrong(), refused);
          } else if (role == Role.APPLICATION) {
            Refusal why =
                Reason.NOT_AUTHORIZED.because(
                    "That needs a user with ADMIN(YES) or ADMIN(READONLY)");
            fail(user, from, why, refused);
          } else {
            answer.accept(() -> role);
          }
        };
    check(user, password, from, passed, refused);
  }

  /** People type passwords where names belong, so a name is logged only if it is a user's. */
  private void fail(
      String user, @Nullable InetAddress from, Refusal why, Consumer<Refusal> refused) {
    String shown = catalog.find(ObjectType.USER, user) != null ? user : "an unknown user";
    LOG.warn("A login as {} from {} failed: {}", shown, AddressPattern.show(from), why.forLog());
    int delaySeconds = policy().get(Attribute.FAILDLAY);
    if (delaySeconds == 0 || delayedRefusals >= MAX_DELAYED_REFUSALS) {
      refused.accept(why);
    } else {
      delayedRefusals++;
      scheduler.after(
          1000L * delaySeconds,
          () -> {
            delayedRefusals--;
            refused.accept(why);
          });
    }
  }

  /** The AUTHINFO that CONNAUTH names. If that is missing, everybody needs a password. */
  Definition policy() {
    String name = catalog.manager().get(Attribute.CONNAUTH);
    Definition stored = catalog.find(ObjectType.AUTHINFO, name);
    if (stored != null) {
      return stored;
    }
    if (name.equals(DirectoryRules.DEFAULT_OBJECT)) {
      return DirectoryRules.defaultObject();
    }
    Definition plain = new Definition(ObjectType.AUTHINFO, name, Map.of());
    if (name.isEmpty()) {
      return plain.with(Attribute.ADOPTCTX, false);
    }
    return name.equals(Attribute.CONNAUTH.defaultValue())
        ? plain
        : plain
            .with(Attribute.CHCKCLNT, PasswordCheck.REQUIRED)
            .with(Attribute.CHCKLOCL, PasswordCheck.REQUIRED);
  }

  static Refusal wrong() {
    return Reason.NOT_AUTHORIZED.because("The user name or the password is wrong");
  }

  private boolean isToken(String user, String password, @Nullable InetAddress from) {
    return user.equals(Identity.TOKEN_USER)
        && (from == null || from.isLoopbackAddress())
        && MessageDigest.isEqual(password.getBytes(UTF_8), token.getBytes(UTF_8));
  }
}
