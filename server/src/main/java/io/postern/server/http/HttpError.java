package io.postern.server.http;

/** A request that cannot be served, with the status and the words that its sender gets. */
final class HttpError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  HttpError(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  int status() {
    return status;
  }
}
