package io.postern.manager.routing;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.transport.Reason;
import io.postern.transport.Sha256;
import io.postern.transport.Utf8;
import io.postern.transport.message.Address;
import io.postern.transport.message.BridgeKey;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message's business key at its destination, with that destination's window. Digests stand for
 * the destination and the key, so that all keys cost the same.
 *
 * @param name the destination's digest, the key's, and then any of {@link #AD_HOC}, {@link
 *     #BRIDGED} and {@link #NON_PERSISTENT}
 * @param keptKeys how many of its group's keys are remembered however short memory is
 */
public record DuplicateKey(
    String name, Address destination, int windowSeconds, int maxKeys, int keptKeys) {
  /** The most heap that a remembered key takes, with its register entry. */
  public static final int HEAP_BYTES = 800;

  /** The most journal that a key takes, with the record that will erase it. */
  public static final int DISK_BYTES = 3 * DuplicateKeys.RECORD_BYTES;

  /** Marks a key of a topic or a temporary queue, of which senders can name any number. */
  private static final String AD_HOC = "*";

  /** Marks a {@link BridgeKey}. Those of a destination are a group of their own. */
  private static final String BRIDGED = "~";

  private static final String NON_PERSISTENT = "-";

  private static final int DIGEST_BYTES = 15;
  private static final int DIGEST_CHARACTERS = DIGEST_BYTES * 4 / 3;

  /** The value that a message is to be checked by, or null if it has none. */
  static @Nullable String valueOf(Envelope message) {
    if (message.isKeySpent()) {
      return null;
    }
    for (String property : PropertyNames.DUPLICATE_IDS) {
      Object value = message.property(property);
      if (value != null) {
        if (value instanceof byte[] || value.toString().isEmpty()) {
          throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
              property + " must be text that is not empty. Give each message its own, or none");
        }
        return value.toString();
      }
    }
    return null;
  }

  /** Takes the definitions that may set the window, nearest first. */
  static DuplicateKey of(
      String value, boolean persistent, Address destination, List<Definition> settings) {
    BridgeKey bridged = BridgeKey.parse(value);
    int maxKeys = NameResolver.first(settings, Attribute.DUPMAX);
    return new DuplicateKey(
        digestOf(destination)
            + digest(bridged == null ? value : bridged.id())
            + (destination.isTopic() || destination.isTemporary() ? AD_HOC : "")
            + (bridged == null ? "" : BRIDGED)
            + (persistent ? "" : NON_PERSISTENT),
        destination,
        NameResolver.first(settings, Attribute.DUPWIN),
        maxKeys,
        bridged == null ? maxKeys : Math.min(maxKeys, bridged.kept()));
  }

  /**
   * The names of the keys that would make this one a repeat. A persistent message never repeats a
   * non-persistent one, which a restart may lose. Earlier releases stored a bridge's keys unmarked.
   */
  List<String> originals() {
    return isBridged(name)
        ? Stream.of(name, name.replace(BRIDGED, ""))
            .flatMap(one -> originalsOf(one).stream())
            .toList()
        : originalsOf(name);
  }

  private static List<String> originalsOf(String name) {
    return name.endsWith(NON_PERSISTENT)
        ? List.of(name.substring(0, name.length() - NON_PERSISTENT.length()), name)
        : List.of(name);
  }

  static boolean isAdHoc(String name) {
    return name.contains(AD_HOC);
  }

  private static String digestOf(Address destination) {
    return digest(destination.toString());
  }

  static boolean isBridged(String name) {
    return name.contains(BRIDGED);
  }

  /** The keys that share a DUPMAX with the one of this {@link #name}. */
  static String groupOf(String name) {
    String destination = name.substring(0, DIGEST_CHARACTERS);
    return isBridged(name) ? destination + BRIDGED : destination;
  }

  static List<String> groupsOf(Address destination) {
    return List.of(digestOf(destination), digestOf(destination) + BRIDGED);
  }

  static String digest(String text) {
    byte[] hash = Sha256.newDigest().digest(Utf8.encode(text));
    return Base64.getEncoder().encodeToString(Arrays.copyOf(hash, DIGEST_BYTES));
  }
}
