package io.postern.transport;

/** A request that was turned down, with nothing changed. It is an answer, so it has no stack. */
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

  /** The message on one line, whatever the names in it hold. */
  public String forLog() {
    return Printable.of(getMessage());
  }

  @Override
  public String getMessage() {
    return text + " (reason " + reason.code() + " " + reason + ")";
  }
}
