package io.postern.manager.definition;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;

/** The values of the attributes that take a keyword. They are stored by name. */
public final class Choices {
  private Choices() {}

  /** The values of APPLTYPE, which IBM MQ also takes as numbers. */
  static AttributeKind.Choice<String> applicationTypes() {
    List<String> types = List.of("DEF", "UNIX", "WINDOWS", "JAVA", "CICS");
    Map<String, String> synonyms =
        Map.ofEntries(
            entry("WINDOWSNT", "WINDOWS"),
            entry("OS400", "DEF"),
            entry("MVS", "DEF"),
            entry("1", "CICS"),
            entry("6", "UNIX"),
            entry("9", "WINDOWS"),
            entry("11", "WINDOWS"),
            entry("28", "JAVA"));
    return new AttributeKind.Choice<>(types, types, synonyms, false);
  }

  public enum ChannelType {
    SDR,
    RCVR,
    SVRCONN
  }

  public enum Usage {
    NORMAL,
    XMITQ
  }

  public enum DeliveryOrder {
    PRIORITY,
    FIFO
  }

  public enum RedeliveryOrder {
    AUTO,
    RELAXED,
    STRICT
  }

  public enum ModelType {
    TEMPDYN,
    PERMDYN
  }

  public enum TargetType {
    QUEUE,
    TOPIC
  }

  public enum TriggerType {
    FIRST,
    EVERY,
    DEPTH,
    NONE
  }

  public enum PutAuthority {
    DEF,
    CTX
  }

  /** What ADMIN makes of a user, from the least to the most. It is stored as ADMIN's keyword. */
  public enum Role {
    APPLICATION,
    /** Sees definitions and status, browses where a record lets it, and changes nothing. */
    READ_ONLY,
    ADMINISTRATOR
  }

  public enum DirectoryTls {
    NO,
    YES,
    ANON
  }

  /** Where the groups of a directory's user are listed. */
  public enum GroupSearch {
    /** Only in DEFINE USER. */
    OS,
    /** Each group lists its members' distinguished names. */
    SEARCHGRP,
    /** Each user lists its groups' distinguished names. */
    SEARCHUSR,
    /** Each group lists its members' short names. */
    SRCHGRPSN
  }

  public enum PasswordCheck {
    NONE,
    OPTIONAL,
    REQUIRED,
    REQDADM
  }
}
