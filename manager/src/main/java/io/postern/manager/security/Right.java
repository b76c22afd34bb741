package io.postern.manager.security;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** The authorities that SET AUTHREC names. They are stored by name. */
public enum Right {
  ALTUSR,
  BROWSE,
  CHG,
  CLR,
  CONNECT,
  CRT,
  CTRL,
  CTRLX,
  DLT,
  DSP,
  GET,
  INQ,
  PASSALL,
  PASSID,
  PUB,
  PUT,
  RESUME,
  SET,
  SETALL,
  SETID,
  SUB,
  SYSTEM;

  /**
   * The rights that a keyword stands for. As in IBM MQ, ALL leaves out CRT.
   *
   * @throws IllegalArgumentException if it is no such keyword
   */
  public static Set<Right> named(String keyword) {
    String word = keyword.strip().toUpperCase(Locale.ROOT);
    return switch (word) {
      case "NONE" -> Set.of();
      case "ALL" -> EnumSet.complementOf(EnumSet.of(CRT));
      case "ALLADM" -> EnumSet.of(CHG, CLR, CTRL, CTRLX, DLT, DSP);
      case "ALLMQI" -> EnumSet.of(ALTUSR, BROWSE, CONNECT, GET, INQ, PUB, PUT, RESUME, SET, SUB);
      default -> {
        if (Arrays.stream(values()).noneMatch(right -> right.name().equals(word))) {
          throw new IllegalArgumentException(
              "'%.40s' is not an authority such as PUT, GET or ALLMQI".formatted(keyword));
        }
        yield Set.of(valueOf(word));
      }
    };
  }
}
