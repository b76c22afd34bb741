package io.postern.manager.security;

import io.postern.manager.definition.Choices.Role;

/**
 * Who is on a connection.
 *
 * @param user empty if anonymous
 */
public record Identity(String user, Role role) {
  /** The name under which the token in the data folder is presented. */
  public static final String TOKEN_USER = "*admin";

  public boolean administers() {
    return role == Role.ADMINISTRATOR;
  }

  public boolean isReadOnly() {
    return role == Role.READ_ONLY;
  }
}
