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

  public enum PasswordCheck {
    NONE,
    OPTIONAL,
    REQUIRED,
    REQDADM
  }
}
