package io.postern.manager;

/** Some commands of an MQSC script failed. The others have taken effect. */
public final class MqscException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /** Takes all that the script printed, which gives the line and the cause of each failure. */
  MqscException(String transcript) {
    super(transcript);
  }
}
