package io.postern.manager.admin;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.transport.Fields;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The passwords that the start-up script has set, in the form that their objects store. A command
 * sets its password only once, so that a later start does not undo a rotation or a deletion.
 *
 * <p>Owned by the core's thread.
 */
final class StartupPasswords {
  private static final String REGISTER = "startup-passwords";

  /** Keyed by object, and by the command's index among those that set the object's password. */
  private final Register<String> applied;

  private final Map<String, Integer> commandsSeen = new HashMap<>();

  /** Once one of an object's commands has set a password, those after it must set theirs. */
  private final Set<String> changedInThisRun = new HashSet<>();

  StartupPasswords(Log log) {
    applied = new Register<>(log, REGISTER, Fields::writeText, Fields::readText);
  }

  /** The user whose hash a record of this register holds, or null for any other record. */
  static @Nullable String userOf(Registered put) {
    String start = ObjectType.USER + "/";
    return put.register().equals(REGISTER) && put.key().startsWith(start)
        ? put.key().substring(start.length(), put.key().lastIndexOf('\n'))
        : null;
  }

  /** The attribute in which an object of this type stores its password. */
  static Attribute<String> attributeOf(ObjectType type) {
    return switch (type) {
      case USER -> Attribute.PWHASH;
      case AUTHINFO -> Attribute.LDAPPWD;
      default -> Attribute.PASSWORD;
    };
  }

  /** Whether the script has ever set the object's password. */
  boolean hasSet(ObjectType type, String name) {
    return !applied.startingWith(prefix(type, name)).isEmpty();
  }

  /** What the object's next command set at an earlier start. */
  @Nullable String previous(Definition object) {
    return applied.get(nextKey(object));
  }

  /** Whether the next command gives the password that it has set already. */
  boolean repeats(Definition wanted) {
    return !changedInThisRun.contains(prefix(wanted.type(), wanted.name()))
        && passwordOf(wanted).equals(previous(wanted));
  }

  /** Ends a command that gave a password, and left the object as {@code stored}. */
  void finish(Definition wanted, @Nullable Definition stored) {
    String object = prefix(wanted.type(), wanted.name());
    if (!repeats(wanted) && stored != null && passwordOf(stored).equals(passwordOf(wanted))) {
      applied.put(nextKey(wanted), passwordOf(wanted));
      changedInThisRun.add(object);
    }
    commandsSeen.merge(object, 1, Integer::sum);
  }

  /** The script itself deletes the object, so it may define it afresh. */
  void forget(ObjectType type, String name) {
    String prefix = prefix(type, name);
    List.copyOf(applied.entries().subMap(prefix, prefix + Character.MAX_VALUE).keySet())
        .forEach(applied::remove);
  }

  private static String passwordOf(Definition object) {
    return object.get(attributeOf(object.type()));
  }

  private String nextKey(Definition object) {
    String prefix = prefix(object.type(), object.name());
    return prefix + commandsSeen.getOrDefault(prefix, 0);
  }

  private static String prefix(ObjectType type, String name) {
    return type + "/" + name + "\n";
  }
}
