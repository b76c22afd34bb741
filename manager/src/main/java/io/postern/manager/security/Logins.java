package io.postern.manager.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.turn.Host;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Checks the credentials of a new connection. Owned by the core's thread. */
public final class Logins {
  private final Catalog catalog;
  private final Host host;
  private final String token;

  /** A quick digest of each password that has passed, so that only a first login is slow. */
  private final Map<String, byte[]> proven = new HashMap<>();

  public Logins(Catalog catalog, Host host, String token) {
    this.catalog = catalog;
    this.host = host;
    this.token = token;
  }

  /** Calls one of the two, now or once the password has been hashed. */
  public void check(
      String user,
      String password,
      boolean local,
      Consumer<Identity> admitted,
      Consumer<Refusal> refused) {
    Definition defined = catalog.find(ObjectType.USER, user);
    Refusal wrong = Reason.NOT_AUTHORIZED.because("The user name or the password is wrong");
    if (user.equals(Identity.TOKEN_USER) && local && isToken(password)) {
      admitted.accept(new Identity(user, true));
    } else if (defined != null) {
      verify(defined, password, admitted, () -> refused.accept(wrong));
    } else if (user.startsWith("*")) {
      refused.accept(wrong);
    } else if (!catalog.all(ObjectType.USER).isEmpty()) {
      refused.accept(
          user.isEmpty()
              ? Reason.NOT_AUTHORIZED.because("A user and a password are needed")
              : wrong);
    } else if (local) {
      admitted.accept(new Identity(user, false));
    } else {
      refused.accept(
          Reason.NOT_AUTHORIZED.because(
              "Other machines must log in, and no user is defined. Use DEFINE USER"));
    }
  }

  private boolean isToken(String password) {
    return MessageDigest.isEqual(password.getBytes(UTF_8), token.getBytes(UTF_8));
  }

  private void verify(
      Definition user, String password, Consumer<Identity> admitted, Runnable refused) {
    Identity identity = new Identity(user.name(), user.on(Attribute.ADMIN));
    String hash = user.text(Attribute.PWHASH);
    byte[] digest = digest(hash + password);
    if (MessageDigest.isEqual(digest, proven.get(user.name()))) {
      admitted.accept(identity);
      return;
    }
    host.compute(
        () -> PasswordHash.matches(hash, password),
        right -> {
          if (right && user.equals(catalog.find(ObjectType.USER, user.name()))) {
            proven.put(user.name(), digest);
            admitted.accept(identity);
          } else {
            refused.run();
          }
        });
  }

  private static byte[] digest(String text) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
