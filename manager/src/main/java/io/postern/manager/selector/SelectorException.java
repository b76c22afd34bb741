package io.postern.manager.selector;

/** A selector is malformed, or past a limit. The message gives the position and the cause. */
public final class SelectorException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final int position;

  SelectorException(int offset, String cause) {
    super("invalid selector at character " + (offset + 1) + ": " + cause);
    this.position = offset + 1;
  }

  /** Where the fault is, counting from 1. One past the last character means the end. */
  public int position() {
    return position;
  }
}
