package io.postern.server.bridge;

import io.postern.transport.Printable;

/** Why a unit of work failed, as the fields of an error reply's MQCIH. */
final class Failure extends Exception {
  static final int BAD_CORRELATION_ID = 404;
  static final int BAD_CHARSET = 405;
  static final int BAD_ENCODING = 406;
  static final int BAD_HEADER = 407;
  static final int BAD_ORDER = 408;
  static final int BAD_COMMAREA = 409;
  static final int NOT_STARTED = 410;
  static final int ABENDED = 411;
  static final int BACKED_OUT = 413;

  private static final long serialVersionUID = 1;
  private static final int BRIDGE_ERROR = 3;
  private static final int APPLICATION_ABEND = 5;
  private static final int PROGRAM_NOT_AVAILABLE = 7;
  private static final int BRIDGE_TIMEOUT = 8;
  private static final int NO_MESSAGE_AVAILABLE = 2033;
  private static final int MAX_TEXT_LENGTH = 1000;

  final int returnCode;
  final int reason;
  final String abendCode;

  /** The text may quote a request, so it is made fit for a log. */
  private Failure(int returnCode, int reason, String abendCode, String text) {
    super(
        Printable.of(text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH))),
        null,
        false,
        false);
    this.returnCode = returnCode;
    this.reason = reason;
    this.abendCode = abendCode;
  }

  static Failure bridge(int feedback, String text) {
    return new Failure(BRIDGE_ERROR, feedback, "", text);
  }

  static Failure unavailable(String text) {
    return new Failure(PROGRAM_NOT_AVAILABLE, NOT_STARTED, "", text);
  }

  static Failure abend(String program, String code, String why) {
    String text = "Program %s abended with %s: %s".formatted(program, code, why);
    return new Failure(APPLICATION_ABEND, ABENDED, code, text);
  }

  static Failure timeout(long waitedMs) {
    String text = "The next request of the unit of work did not come within " + waitedMs + " ms";
    return new Failure(BRIDGE_TIMEOUT, NO_MESSAGE_AVAILABLE, "", text);
  }

  String text() {
    return String.valueOf(getMessage());
  }
}
