package io.postern.server.bridge;

/** A program's abnormal end. The requester is told both its code and its message. */
public final class Abend extends Exception {
  private static final long serialVersionUID = 1;

  private final String code;

  /** The code is one to four letters or digits. */
  public Abend(String code, String message) {
    super(message);
    if (!code.matches("[A-Za-z0-9]{1,4}")) {
      throw new IllegalArgumentException("An abend code is 1 to 4 letters or digits, not " + code);
    }
    this.code = code;
  }

  public String code() {
    return code;
  }
}
