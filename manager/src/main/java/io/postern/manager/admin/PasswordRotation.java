package io.postern.manager.admin;

import static io.postern.manager.definition.Attribute.KEEPOLD;
import static io.postern.manager.definition.Attribute.OLDHASH;
import static io.postern.manager.definition.Attribute.PWHASH;

import io.postern.manager.definition.Definition;
import org.jspecify.annotations.Nullable;

/** Decides whether a user's previous password still works after a DEFINE or an ALTER. */
final class PasswordRotation {
  private PasswordRotation() {}

  /**
   * A new password keeps the one before it only if the same command says KEEPOLD(YES). A command
   * that names neither, as a start-up script may, leaves a rotation as it is.
   */
  static Definition apply(
      CommandRequest request, @Nullable Definition old, Definition wanted, GivenAttributes given) {
    if (given.has(OLDHASH)) {
      throw new IllegalArgumentException(
          wanted.label() + ": OLDHASH cannot be set. Give the new password with KEEPOLD(YES)");
    }
    boolean asked = given.has(KEEPOLD) && wanted.get(KEEPOLD);
    String kept = "";
    if (old != null) {
      boolean isNew = !old.get(PWHASH).equals(wanted.get(PWHASH));
      if (isNew && asked) {
        kept = old.get(PWHASH);
      } else if (!isNew && (asked || !given.has(KEEPOLD))) {
        kept = old.get(OLDHASH);
      }
    }
    if (!kept.isEmpty() && !wanted.isBlank(PWHASH)) {
      return wanted.with(KEEPOLD, true).with(OLDHASH, kept);
    }
    if (asked) {
      request.warn(
          wanted.label() + " keeps no password: KEEPOLD(YES) goes with a change of PASSWORD");
    }
    return wanted.without(KEEPOLD).without(OLDHASH);
  }
}
