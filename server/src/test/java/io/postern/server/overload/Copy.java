package io.postern.server.overload;

/** What the oracle knows of one message in one backlog. */
final class Copy {
  enum State {
    UNCOMMITTED,
    QUEUED,
    /** It was received, and its session has not settled. */
    HELD,
    /** It was sent or received in an XA branch that may be prepared. */
    IN_DOUBT,
    /** It was acknowledged in a mode that lets it come again after a crash. */
    LAZILY_ACKNOWLEDGED,
    CONSUMED,
    REFUSED,
    ROLLED_BACK,
    /** It was cleared, or went with its subscription, or was not persistent in a crash. */
    DISCARDED
  }

  final Backlog backlog;
  final int number;
  final Shape shape;
  private State state = State.UNCOMMITTED;

  /** Whether it may be missing: it can expire, or the outcome of a call is not known. */
  private boolean optional;

  Copy(Backlog backlog, int number, Shape shape) {
    this.backlog = backlog;
    this.number = number;
    this.shape = shape;
  }

  State state() {
    return state;
  }

  /** Whether a consumer that goes on asking must get it. */
  boolean isOwed() {
    return state == State.QUEUED && !optional;
  }

  void become(State next) {
    boolean mayExpire = shape.mayExpire() && !backlog.holdsReports();
    change(next, mayExpire);
  }

  /** It may or may not be on its queue. */
  void becomeUncertain() {
    change(State.QUEUED, true);
  }

  private void change(State next, boolean nowOptional) {
    backlog.addOwed(isOwed() ? -1 : 0);
    state = next;
    optional = nowOptional;
    backlog.addOwed(isOwed() ? 1 : 0);
  }

  void serverKilled() {
    if (!shape.persistent() || !backlog.isDurable()) {
      become(State.DISCARDED);
    } else if (state == State.HELD) {
      become(State.QUEUED);
    } else if (state == State.LAZILY_ACKNOWLEDGED) {
      becomeUncertain();
    }
  }

  @Override
  public String toString() {
    return "message %s of %s (%s, %s)".formatted(number, backlog, state, shape);
  }
}
