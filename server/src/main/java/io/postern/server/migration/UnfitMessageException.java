package io.postern.server.migration;

/** A message cannot be carried as it is, and trying again would not help. */
final class UnfitMessageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnfitMessageException(String reason) {
    super(reason);
  }
}
