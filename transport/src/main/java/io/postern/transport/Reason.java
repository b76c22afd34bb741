package io.postern.transport;

import java.util.Arrays;

/** Why something was refused. A code below 9000 is the one that IBM MQ gives for the same cause. */
public enum Reason {
  ALIAS_BASE_TYPE_ERROR(2001, Kind.DESTINATION),
  BACKED_OUT(2003, Kind.ROLLED_BACK),
  CONNECTION_BROKEN(2009, Kind.CONNECTION),
  GET_INHIBITED(2016, Kind.OTHER),
  HANDLE_NOT_AVAILABLE(2017, Kind.RESOURCE),
  SYNCPOINT_LIMIT_REACHED(2024, Kind.RESOURCE),
  MAX_CONNS_LIMIT_REACHED(2025, Kind.RESOURCE),
  MISSING_REPLY_TO_Q(2027, Kind.OTHER),
  MSG_TOO_BIG_FOR_Q(2030, Kind.RESOURCE),
  MSG_TOO_BIG_FOR_Q_MGR(2031, Kind.RESOURCE),
  NOT_AUTHORIZED(2035, Kind.SECURITY),
  OBJECT_IN_USE(2042, Kind.STATE),
  OPTION_NOT_VALID_FOR_TYPE(2045, Kind.DESTINATION),
  PUT_INHIBITED(2051, Kind.OTHER),
  Q_FULL(2053, Kind.RESOURCE),
  Q_NOT_EMPTY(2055, Kind.STATE),
  Q_SPACE_NOT_AVAILABLE(2056, Kind.RESOURCE),
  Q_MGR_NAME_ERROR(2058, Kind.CONNECTION),
  Q_MGR_NOT_AVAILABLE(2059, Kind.CONNECTION),
  UNKNOWN_ALIAS_BASE_Q(2082, Kind.DESTINATION),
  UNKNOWN_OBJECT_NAME(2085, Kind.DESTINATION),
  UNKNOWN_REMOTE_Q_MGR(2087, Kind.DESTINATION),
  XMIT_Q_TYPE_ERROR(2091, Kind.DESTINATION),
  XMIT_Q_USAGE_ERROR(2092, Kind.DESTINATION),
  OBJECT_ALREADY_EXISTS(2100, Kind.STATE),
  OBJECT_NAME_ERROR(2152, Kind.DESTINATION),
  Q_MGR_QUIESCING(2161, Kind.CONNECTION),
  UNKNOWN_XMIT_Q(2196, Kind.DESTINATION),
  UNKNOWN_DEF_XMIT_Q(2197, Kind.DESTINATION),
  DEF_XMIT_Q_TYPE_ERROR(2198, Kind.DESTINATION),
  DEF_XMIT_Q_USAGE_ERROR(2199, Kind.DESTINATION),
  MSG_TOO_BIG_FOR_CHANNEL(2218, Kind.RESOURCE),
  BACKOUT_THRESHOLD_REACHED(2362, Kind.OTHER),
  KEY_REPOSITORY_ERROR(2381, Kind.OTHER),
  JSSE_ERROR(2397, Kind.CONNECTION),
  TOPIC_STRING_ERROR(2425, Kind.DESTINATION),
  NO_SUBSCRIPTION(2428, Kind.DESTINATION),
  SUBSCRIPTION_IN_USE(2429, Kind.OTHER),
  SELECTOR_SYNTAX_ERROR(2459, Kind.SELECTOR),
  SUB_INHIBITED(2503, Kind.OTHER),
  CHANNEL_NOT_AVAILABLE(2537, Kind.CONNECTION),
  HOST_NOT_AVAILABLE(2538, Kind.CONNECTION),
  UNKNOWN_CHANNEL_NAME(2540, Kind.CONNECTION),
  CALL_INTERRUPTED(2549, Kind.CONNECTION),
  PROTOCOL_ERROR(9001, Kind.CONNECTION),
  CLIENT_ID_IN_USE(9002, Kind.CLIENT_ID),
  TOO_MANY_HOPS(9003, Kind.DESTINATION),
  SEQUENCE_MISMATCH(9004, Kind.CONNECTION);

  /** The families that an API maps to its exceptions. */
  public enum Kind {
    CLIENT_ID,
    CONNECTION,
    DESTINATION,
    RESOURCE,
    ROLLED_BACK,
    SECURITY,
    SELECTOR,
    STATE,
    OTHER
  }

  private final int code;
  private final Kind kind;

  Reason(int code, Kind kind) {
    this.code = code;
    this.kind = kind;
  }

  public static Reason of(int code) {
    return Arrays.stream(values())
        .filter(reason -> reason.code == code)
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("unknown reason code " + code));
  }

  public int code() {
    return code;
  }

  public Kind kind() {
    return kind;
  }

  /** A refusal for this reason. The text should name the object, the cause and the remedy. */
  public Refusal because(String text) {
    return new Refusal(this, text);
  }
}
