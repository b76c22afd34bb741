package io.postern.manager.security;

import io.netty.buffer.ByteBuf;
import io.postern.manager.definition.Kind;
import io.postern.manager.definition.NamePattern;
import io.postern.manager.definition.ObjectType;
import io.postern.transport.Fields;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A channel authentication record. The constructor does not validate, so that what was stored can
 * always be read back.
 *
 * @param profile the channels that it is for; {@code *} stands for any characters
 */
public record ChannelRule(String profile, Type type, Map<Field, String> values) {
  /** Of the mapping rules for one profile, an earlier type goes first. */
  public enum Type {
    SSLPEERMAP,
    USERMAP,
    QMGRMAP,
    ADDRESSMAP,
    BLOCKUSER,
    BLOCKADDR;

    /** The field without which a rule of this type says nothing. */
    public Field subject() {
      return switch (this) {
        case SSLPEERMAP -> Field.SSLPEER;
        case USERMAP -> Field.CLNTUSER;
        case QMGRMAP -> Field.QMNAME;
        case ADDRESSMAP -> Field.ADDRESS;
        case BLOCKUSER -> Field.USERLIST;
        case BLOCKADDR -> Field.ADDRLIST;
      };
    }

    public boolean isList() {
      return this == BLOCKUSER || this == BLOCKADDR;
    }

    public boolean takes(Field field) {
      return switch (field) {
        case DESCR, WARN -> true;
        case ADDRESS, USERSRC, MCAUSER, CHCKCLNT -> !isList();
        case SSLCERTI -> this == SSLPEERMAP;
        default -> field == subject();
      };
    }
  }

  /** The parameters of SET CHLAUTH. They are stored by name. */
  public enum Field {
    SSLPEER,
    SSLCERTI,
    CLNTUSER,
    QMNAME,
    ADDRESS,
    USERLIST,
    ADDRLIST,
    USERSRC,
    MCAUSER,
    CHCKCLNT,
    WARN,
    DESCR;

    public Kind kind() {
      return switch (this) {
        case SSLPEER, SSLCERTI -> new Kind.Text(1024, NamePattern::parse);
        case ADDRESS -> new Kind.Text(256, AddressPattern::parse);
        case ADDRLIST -> new Kind.Text(16_384, list -> items(list).forEach(AddressPattern::parse));
        case CLNTUSER, MCAUSER -> new Kind.Name(ObjectType.USER);
        case USERSRC -> choice("MAP", "NOACCESS", "CHANNEL");
        case CHCKCLNT -> choice("ASQMGR", "REQUIRED", "REQDADM");
        case WARN -> choice("NO", "YES");
        case QMNAME, USERLIST, DESCR -> new Kind.Text(16_384, anyText -> {});
      };
    }

    private static Kind choice(String... choices) {
      return new Kind.Choice(List.of(choices), Map.of());
    }
  }

  public ChannelRule {
    Map<Field, String> ordered = new EnumMap<>(Field.class);
    ordered.putAll(values);
    ordered.values().removeIf(String::isEmpty);
    values = Collections.unmodifiableMap(ordered);
  }

  /** A field's value, which is empty if it is not set. */
  public String text(Field field) {
    return values.getOrDefault(field, "");
  }

  /** The users or addresses that a blocking rule lists. */
  public List<String> listed() {
    return items(text(type.subject()));
  }

  private static List<String> items(String list) {
    return Stream.of(list.split(",", -1))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  public ChannelRule withList(Collection<String> items) {
    Map<Field, String> changed = new HashMap<>(values);
    changed.put(type.subject(), String.join(",", items));
    return new ChannelRule(profile, type, changed);
  }

  /** What tells it from other rules: its channels, its type, and whom it matches. */
  String key() {
    return Stream.of(Field.SSLPEER, Field.SSLCERTI, Field.CLNTUSER, Field.QMNAME, Field.ADDRESS)
        .map(this::text)
        .collect(Collectors.joining("\n", profile + "\n" + type + "\n", ""));
  }

  public String label() {
    return "CHLAUTH(%s) TYPE(%s)".formatted(profile, type);
  }

  static void write(ByteBuf out, ChannelRule rule) {
    Fields.writeText(out, rule.profile);
    Fields.writeText(out, rule.type.name());
    rule.values.forEach(
        (field, value) -> {
          Fields.writeText(out, field.name());
          Fields.writeText(out, value);
        });
  }

  static ChannelRule read(ByteBuf in) {
    String profile = Fields.readText(in);
    Type type = Type.valueOf(Fields.readText(in));
    Map<Field, String> values = new EnumMap<>(Field.class);
    while (in.isReadable()) {
      values.put(Field.valueOf(Fields.readText(in)), Fields.readText(in));
    }
    return new ChannelRule(profile, type, values);
  }
}
