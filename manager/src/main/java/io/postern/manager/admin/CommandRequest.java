package io.postern.manager.admin;

import io.postern.manager.definition.AttributeKind;
import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.security.Permissions;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One running MQSC command, with its parameters and its output. Owned by the core's thread. */
final class CommandRequest {
  /** Refusals that depend on current messages and connections. They must not fail a start. */
  private static final Set<Reason> TRANSIENT =
      Set.of(Reason.OBJECT_IN_USE, Reason.Q_NOT_EMPTY, Reason.SUBSCRIPTION_IN_USE);

  private final Command command;
  private final @Nullable Permissions caller;
  private final ScriptTranscript transcript;
  private final Runnable resumeScript;
  private boolean deferred;

  CommandRequest(
      Command command,
      @Nullable Permissions caller,
      ScriptTranscript transcript,
      Runnable resumeScript) {
    this.command = command;
    this.caller = caller;
    this.transcript = transcript;
    this.resumeScript = resumeScript;
  }

  Command command() {
    return command;
  }

  /**
   * The authority of whoever sent the script. The start-up script and an embedding program have
   * all.
   */
  Optional<Permissions> caller() {
    return Optional.ofNullable(caller);
  }

  ScriptTranscript transcript() {
    return transcript;
  }

  PasswordHasher hasher() {
    return transcript.hasher();
  }

  boolean isAtStart() {
    return transcript.isAtStart();
  }

  /** The verb and the object keyword, as in DEFINE QLOCAL. */
  String title() {
    return command.verb() + " " + command.object();
  }

  /** The name of the one object that the command is about. */
  String name() {
    String name = command.name();
    if (name == null || name.isBlank()) {
      throw new IllegalArgumentException(title() + " needs a name in parentheses");
    }
    return name;
  }

  /** The object keyword and the name, as in QLOCAL(ORDERS). */
  String label() {
    return command.object() + "(" + name() + ")";
  }

  /** Refuses every parameter but these. */
  void allow(String... keywords) {
    for (Parameter parameter : command.parameters()) {
      if (!List.of(keywords).contains(parameter.keyword())) {
        throw new IllegalArgumentException(
            title() + " does not take " + parameter.keyword() + "; remove it");
      }
    }
  }

  /** Whether a keyword such as PURGE is given. PURGE(NO) must not pass for it. */
  boolean has(String keyword) {
    Parameter parameter = command.parameter(keyword);
    if (parameter != null && !parameter.isBare()) {
      throw new IllegalArgumentException(keyword + " takes no value; remove the parentheses");
    }
    return parameter != null;
  }

  /** A parameter's value in upper case, unchecked; empty if it is not given. */
  String keyword(String keyword) {
    Parameter parameter = command.parameter(keyword);
    return parameter == null ? "" : parameter.value().strip().toUpperCase(Locale.ROOT);
  }

  /** A parameter's value, or the fallback's if it is not given. */
  <T> T value(String keyword, AttributeKind<T> kind, String fallback) {
    Parameter parameter = command.parameter(keyword);
    try {
      return kind.read(kind.normalise(parameter == null ? fallback : parameter.value()));
    } catch (IllegalArgumentException e) {
      String fault = parameter == null ? " is missing: " : " is not valid: ";
      throw new IllegalArgumentException(title() + ": " + keyword + fault + e.getMessage(), e);
    }
  }

  String choice(String keyword, String fallback, String... choices) {
    return value(keyword, AttributeKind.Choice.of(choices), fallback);
  }

  <E extends Enum<E>> E choice(String keyword, String fallback, Class<E> type) {
    return value(keyword, AttributeKind.Choice.of(type), fallback);
  }

  /** Whether it is no error if the object to delete does not exist. */
  boolean mayBeAbsent() {
    return value("IGNSTATE", AttributeKind.Choice.either("YES", "NO"), "NO") || isAtStart();
  }

  /** The values of a parameter that takes several; none if it is not given. */
  List<String> list(String keyword) {
    Parameter parameter = command.parameter(keyword);
    if (parameter != null && parameter.isBare()) {
      throw new IllegalArgumentException(keyword + " needs a value in parentheses");
    }
    return parameter == null ? List.of() : parameter.values();
  }

  void print(String line) {
    transcript.print(line);
  }

  void warn(String cause) {
    transcript.warn(command.line(), cause);
  }

  /** Leaves out a command that nothing depends on. */
  void skip(String why) {
    print("%s is skipped. %s.".formatted(heading(), why));
  }

  /** Leaves out a command, and says what will not work. */
  void skipWithWarning(String advice) {
    warn("%s is skipped. %s".formatted(heading(), advice));
  }

  /** The refusal of a command that IBM MQ would run. */
  IllegalArgumentException unsupported(String alternative) {
    return new IllegalArgumentException(heading() + " is not supported. " + alternative);
  }

  private String heading() {
    return command.name() == null ? title() : title() + "(" + command.name() + ")";
  }

  /** Reports a change in the script's output and in the log. */
  void changed(String what) {
    changed(what, "");
  }

  /** The same, with details that only the log needs. */
  void changed(String what, String details) {
    print(what + ".");
    transcript.audit(details.isEmpty() ? what : what + ": " + details);
  }

  /** Fails the command, or only warns if this is the start-up script. */
  void refuseUnlessAtStart(Refusal refusal) {
    if (isAtStart()) {
      warn(title() + " is skipped: " + refusal.text());
    } else {
      transcript.fail(command.line(), refusal.getMessage());
    }
  }

  void refuseAsExisting(String text) {
    refuseUnlessAtStart(Reason.OBJECT_ALREADY_EXISTS.because(text));
  }

  /** Runs a step of the command, and says whether the command is then over. */
  boolean attempt(Runnable step) {
    try {
      step.run();
      return !deferred;
    } catch (Refusal refusal) {
      if (TRANSIENT.contains(refusal.reason())) {
        refuseUnlessAtStart(refusal);
      } else {
        transcript.fail(command.line(), refusal.getMessage());
      }
    } catch (IllegalArgumentException e) {
      transcript.fail(command.line(), String.valueOf(e.getMessage()));
    }
    return true;
  }

  /** Suspends the script until {@link #finish}, which must come after the current step. */
  void defer() {
    deferred = true;
  }

  /** Runs the next step, and resumes the script unless that step defers again. */
  void finish(Runnable lastStep) {
    deferred = false;
    if (attempt(lastStep)) {
      resumeScript.run();
    }
  }
}
