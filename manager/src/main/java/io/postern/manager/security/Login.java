package io.postern.manager.security;

/** The name that a caller gave, and how it proved it. */
public record Login(String user, Proof proof) {
  /** What came with the name. */
  public enum Proof {
    /** The token in the data folder. */
    TOKEN,
    PASSWORD,
    /** Nothing that could be checked, so the name is unverified. */
    NONE
  }
}
