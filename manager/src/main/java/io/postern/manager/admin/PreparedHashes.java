package io.postern.manager.admin;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.CatalogEntry;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Script;
import io.postern.manager.mqsc.Statement;
import io.postern.manager.state.JournalRecord;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.transport.Fields;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hashes the passwords of a follower's start-up script before it has to lead, when every client
 * would wait for that. It follows the journal for the stored hashes that the script will be
 * compared with. Whatever it has not foreseen is worked out when it is asked for. Any thread may
 * call it.
 */
public final class PreparedHashes implements PasswordHasher {
  private static final Logger LOG = LoggerFactory.getLogger(PreparedHashes.class);

  private final PasswordHasher slow;
  private final Executor background;
  private final Map<String, ScriptUser> users = new LinkedHashMap<>();
  private final AtomicBoolean started = new AtomicBoolean();

  /** By hash and password. */
  private final Map<List<String>, Boolean> matches = new ConcurrentHashMap<>();

  /** By user and password, so that no two users share a salt. */
  private final Map<List<String>, String> newHashes = new ConcurrentHashMap<>();

  /**
   * A user whose password the script sets.
   *
   * @param passwords each PASSWORD and PWDFILE that it gives
   * @param stored the latest hash of each register entry that has one, by its key
   */
  private record ScriptUser(String name, List<Parameter> passwords, Map<String, String> stored) {}

  public PreparedHashes(String script, PasswordHasher slow, Executor background) {
    this.slow = slow;
    this.background = background;
    Script statements = new Script(script);
    for (Statement next = statements.next(); next != null; next = statements.next()) {
      if (next instanceof Command command && command.object().equals(ObjectType.USER.name())) {
        addPasswordOf(command);
      }
    }
  }

  private void addPasswordOf(Command command) {
    String name = command.name();
    Parameter given = command.parameter(Attribute.PASSWORD.name());
    Parameter password = given != null ? given : command.parameter(GivenAttributes.PASSWORD_FILE);
    if (name != null && password != null) {
      users
          .computeIfAbsent(
              name, first -> new ScriptUser(name, new ArrayList<>(), new ConcurrentHashMap<>()))
          .passwords
          .add(password);
    }
  }

  /** Takes each record of the journal, in order. */
  public void apply(JournalRecord record) {
    if (users.isEmpty() || !(record instanceof Registered put)) {
      return;
    }
    String prefix = Catalog.prefix(ObjectType.USER);
    boolean defines = put.register().equals(CatalogEntry.REGISTER) && put.key().startsWith(prefix);
    ScriptUser user =
        users.get(defines ? put.key().substring(prefix.length()) : StartupPasswords.userOf(put));
    if (user != null) {
      ByteBuf value = Unpooled.wrappedBuffer(put.value());
      user.stored.put(
          put.key(),
          defines
              ? CatalogEntry.read(value).definition().get(Attribute.PWHASH)
              : Fields.readText(value));
      if (started.get()) {
        background.execute(() -> prepare(user));
      }
    }
  }

  /** Begins the work. Until another replica leads, the stored hashes may be out of date. */
  public void start() {
    if (!started.getAndSet(true)) {
      users.values().forEach(user -> background.execute(() -> prepare(user)));
    }
  }

  private void prepare(ScriptUser user) {
    for (Parameter given : user.passwords) {
      try {
        String password =
            given.keyword().equals(GivenAttributes.PASSWORD_FILE)
                ? PasswordFromFile.nonBlank(Path.of(given.value()))
                : given.value();
        List<String> matching =
            user.stored.values().stream().filter(hash -> matches(hash, password)).toList();
        if (matching.isEmpty()) {
          newHash(user.name, password);
        }
      } catch (IllegalArgumentException unreadable) {
        LOG.warn(
            "The start-up script will fail if this replica leads: {}", unreadable.getMessage());
      }
    }
  }

  @Override
  public boolean matches(String hash, String password) {
    return matches.computeIfAbsent(List.of(hash, password), key -> slow.matches(hash, password));
  }

  @Override
  public String newHash(String user, String password) {
    return newHashes.computeIfAbsent(List.of(user, password), key -> slow.newHash(user, password));
  }
}
