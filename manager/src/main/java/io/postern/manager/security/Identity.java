package io.postern.manager.security;

/**
 * Who is on a connection.
 *
 * @param user empty if anonymous
 */
public record Identity(String user, boolean administers) {
  /** The name under which the token in the data folder is presented. */
  public static final String TOKEN_USER = "*admin";
}
