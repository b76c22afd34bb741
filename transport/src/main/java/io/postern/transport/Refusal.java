package io.postern.transport;

/** A rejected request, which changed nothing. It is an expected reply, so has no stack trace. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Reason reason;
  private final String text;

  Refusal(Reason reason, String text) {
    super(text, null, false, false);
    this.reason = reason;
    this.text = text;
  }

  public Reason reason() {
    return reason;
  }

  /** What was refused and why, without the reason code. */
  public String text() {
    return text;
  }

  /** The message as one log line, with control characters replaced. */
  public String forLog() {
    return Printable.of(getMessage());
  }

  @Override
  public String getMessage() {
    return text + " (reason " + reason.code() + " " + reason + ")";
  }
}
