package io.postern.manager.security;

import org.jspecify.annotations.Nullable;

/**
 * The name that a caller gave, and how it proved it.
 *
 * @param entry null unless a directory checked the password. The user is then its short name.
 */
public record Login(String user, Proof proof, @Nullable DirectoryUser entry) {
  public Login(String user, Proof proof) {
    this(user, proof, null);
  }

  /** What came with the name. */
  public enum Proof {
    /** The token in the data folder. */
    TOKEN,
    PASSWORD,
    /** Nothing that could be checked, so the name is unverified. */
    NONE
  }
}
