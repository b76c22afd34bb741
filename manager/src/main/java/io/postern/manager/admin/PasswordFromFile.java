package io.postern.manager.admin;

import static io.postern.manager.admin.GivenAttributes.PASSWORD_FILE;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.Identity;
import io.postern.manager.turn.Host;
import io.postern.transport.PasswordFile;
import io.postern.transport.Reason;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** PWDFILE, which gives an object's password from a file on the queue manager's machine. */
final class PasswordFromFile {
  private static final AttributeKind<Path> FILE = new AttributeKind.Parsed<>(4096, Path::of);

  private PasswordFromFile() {}

  /** Reads the file off the core's thread, and goes on as if the command had given its text. */
  static void read(
      CommandRequest request,
      Host host,
      ObjectType type,
      GivenAttributes given,
      Consumer<GivenAttributes> then) {
    Attribute<String> password =
        type == ObjectType.AUTHINFO ? Attribute.LDAPPWD : Attribute.PASSWORD;
    if (!password.belongsTo(type)) {
      throw new IllegalArgumentException("a " + type + " has no password; remove PWDFILE");
    }
    if (given.has(password)) {
      throw new IllegalArgumentException("give " + password + " or PWDFILE, not both");
    }
    // A sender channel could carry any file's text away as its password.
    if (request
        .caller()
        .filter(who -> !who.identity().user().equals(Identity.TOKEN_USER))
        .isPresent()) {
      throw Reason.NOT_AUTHORIZED.because(
          "PWDFILE reads the queue manager's own files, so it needs the token or a --mqsc file");
    }
    Path file = request.value(PASSWORD_FILE, FILE, "");
    request.defer();
    host.<Runnable>compute(
        () -> {
          try {
            String text = nonBlank(file);
            return () -> then.accept(given.with(password, text));
          } catch (IllegalArgumentException unreadable) {
            return () -> {
              throw unreadable;
            };
          }
        },
        request::finish);
  }

  static String nonBlank(Path file) {
    // Reading a pipe or a device could hold up every login for good.
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IllegalArgumentException("PWDFILE names " + file + ", which is not a plain file");
    }
    String text = PasswordFile.read(PASSWORD_FILE, file);
    if (text.isBlank()) {
      throw new IllegalArgumentException("PWDFILE names " + file + ", which is empty");
    }
    return text;
  }
}
