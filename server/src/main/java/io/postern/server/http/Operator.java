package io.postern.server.http;

import io.postern.manager.definition.Choices.Role;

/** Who makes a request of the console, with the role that their credentials have just proved. */
record Operator(Credentials credentials, Role role) {
  boolean mayAct() {
    return role == Role.ADMINISTRATOR;
  }
}
