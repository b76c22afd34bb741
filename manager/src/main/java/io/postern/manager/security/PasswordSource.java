package io.postern.manager.security;

import io.postern.transport.Refusal;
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

  /** How many different logins may wait for it now. */
  int maxWaiting();

  /** The refusal for one more than that. */
  Refusal busy();
}
