package io.postern.manager.definition;

/** The values of the attributes that take a keyword. They are stored by name. */
public final class Choices {
  private Choices() {}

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
