package io.postern.manager.selector;

/** A selector is malformed, or past a limit. The message gives the position and the cause. */
public final class SelectorException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  /** The message counts characters from 1, and one past the last means the end. */
  SelectorException(int offset, String cause) {
    super("invalid selector at character " + (offset + 1) + ": " + cause);
  }
}
