package io.postern.transport;

import java.util.Arrays;

/** Why something was refused. A code below 9000 is the one that IBM MQ gives for the same cause. */
public enum Reason {
  ALIAS_BASE_TYPE_ERROR(2001, Category.DESTINATION),
  BACKED_OUT(2003, Category.ROLLED_BACK),
  CONNECTION_BROKEN(2009, Category.CONNECTION),
  GET_INHIBITED(2016, Category.OTHER),
  HANDLE_NOT_AVAILABLE(2017, Category.RESOURCE),
  SYNCPOINT_LIMIT_REACHED(2024, Category.RESOURCE),
  MAX_CONNS_LIMIT_REACHED(2025, Category.RESOURCE),
  MISSING_REPLY_TO_Q(2027, Category.OTHER),
  MSG_TOO_BIG_FOR_Q(2030, Category.RESOURCE),
  MSG_TOO_BIG_FOR_Q_MGR(2031, Category.RESOURCE),
  NOT_AUTHORIZED(2035, Category.SECURITY),
  OBJECT_IN_USE(2042, Category.STATE),
  OPTION_NOT_VALID_FOR_TYPE(2045, Category.DESTINATION),
  PUT_INHIBITED(2051, Category.OTHER),
  Q_FULL(2053, Category.RESOURCE),
  Q_NOT_EMPTY(2055, Category.STATE),
  Q_SPACE_NOT_AVAILABLE(2056, Category.RESOURCE),
  Q_MGR_NAME_ERROR(2058, Category.CONNECTION),
  Q_MGR_NOT_AVAILABLE(2059, Category.CONNECTION),
  UNKNOWN_ALIAS_BASE_Q(2082, Category.DESTINATION),
  UNKNOWN_OBJECT_NAME(2085, Category.DESTINATION),
  UNKNOWN_REMOTE_Q_MGR(2087, Category.DESTINATION),
  XMIT_Q_TYPE_ERROR(2091, Category.DESTINATION),
  XMIT_Q_USAGE_ERROR(2092, Category.DESTINATION),
  OBJECT_ALREADY_EXISTS(2100, Category.STATE),
  OBJECT_NAME_ERROR(2152, Category.DESTINATION),
  Q_MGR_QUIESCING(2161, Category.CONNECTION),
  UNKNOWN_XMIT_Q(2196, Category.DESTINATION),
  UNKNOWN_DEF_XMIT_Q(2197, Category.DESTINATION),
  DEF_XMIT_Q_TYPE_ERROR(2198, Category.DESTINATION),
  DEF_XMIT_Q_USAGE_ERROR(2199, Category.DESTINATION),
  MSG_TOO_BIG_FOR_CHANNEL(2218, Category.RESOURCE),
  BACKOUT_THRESHOLD_REACHED(2362, Category.OTHER),
  KEY_REPOSITORY_ERROR(2381, Category.OTHER),
  JSSE_ERROR(2397, Category.CONNECTION),
  TOPIC_STRING_ERROR(2425, Category.DESTINATION),
  NO_SUBSCRIPTION(2428, Category.DESTINATION),
  SUBSCRIPTION_IN_USE(2429, Category.OTHER),
  SELECTOR_SYNTAX_ERROR(2459, Category.SELECTOR),
  SUB_INHIBITED(2503, Category.OTHER),
  CHANNEL_NOT_AVAILABLE(2537, Category.CONNECTION),
  HOST_NOT_AVAILABLE(2538, Category.CONNECTION),
  UNKNOWN_CHANNEL_NAME(2540, Category.CONNECTION),
  CALL_INTERRUPTED(2549, Category.CONNECTION),
  PROTOCOL_ERROR(9001, Category.CONNECTION),
  CLIENT_ID_IN_USE(9002, Category.CLIENT_ID),
  TOO_MANY_HOPS(9003, Category.DESTINATION),
  SEQUENCE_MISMATCH(9004, Category.CONNECTION);

  /** The families that an API maps to its exceptions. */
  public enum Category {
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
  private final Category category;

  Reason(int code, Category category) {
    this.code = code;
    this.category = category;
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

  public Category category() {
    return category;
  }

  /** A refusal for this reason. The text should name the object, the cause and the remedy. */
  public Refusal because(String text) {
    return new Refusal(this, text);
  }
}
