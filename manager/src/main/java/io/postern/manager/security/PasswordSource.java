package io.postern.manager.security;

import io.postern.transport.Refusal;
import java.util.Optional;
import java.util.function.Consumer;

/** What knows whether a password is right, and is slow to say. Owned by the core's thread. */
interface PasswordSource {
  /** The answer about one password. */
  sealed interface Verdict {}

  /** With {@code isOld}, it is the password that KEEPOLD keeps. */
  record Accepted(Login login, boolean isOld) implements Verdict {}

  record Wrong() implements Verdict {}

  /** The password could not be checked, which is no fault of the caller's. */
  record Unchecked(Refusal why) implements Verdict {}

  /** Answers in a later turn. */
  void check(String user, String password, Consumer<Verdict> then);

  /** A text that differs once earlier verdicts about this user no longer hold. */
  String version(String user);

  /** How long a password that was accepted need not be checked again. */
  long rememberMs();

  /** Why it could not be asked the last time, if it could not. */
  default Optional<Refusal> outage() {
    return Optional.empty();
  }
}
