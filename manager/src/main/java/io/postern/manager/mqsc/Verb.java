package io.postern.manager.mqsc;

import org.jspecify.annotations.Nullable;

/** The verbs of MQSC, including those that Postern only recognises. */
public enum Verb {
  ALTER,
  ARCHIVE,
  BACKUP,
  CLEAR,
  DEFINE,
  DELETE,
  DISPLAY,
  HELP,
  MOVE,
  PING,
  PURGE,
  PUT,
  RECOVER,
  REFRESH,
  REPLAY,
  RESET,
  RESOLVE,
  RESUME,
  RVERIFY,
  SET,
  START,
  STOP,
  SUSPEND;

  /** The verb with this upper-case name or abbreviation. Abbreviations are not prefixes. */
  static @Nullable Verb named(String word) {
    for (Verb verb : values()) {
      if (verb.name().equals(word)) {
        return verb;
      }
    }
    return switch (word) {
      case "ALT" -> ALTER;
      case "DEF" -> DEFINE;
      case "DIS" -> DISPLAY;
      case "REF" -> REFRESH;
      case "RES" -> RESOLVE;
      case "STA" -> START;
      default -> null;
    };
  }
}
