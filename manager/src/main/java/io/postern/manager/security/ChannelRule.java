package io.postern.manager.security;

import static io.postern.manager.definition.AttributeKind.items;

import io.netty.buffer.ByteBuf;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.Choices.PasswordCheck;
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
public record ChannelRule(String profile, Type type, Map<RuleField, String> values) {
  /** Of the mapping rules for one profile, an earlier type goes first. */
  public enum Type {
    SSLPEERMAP,
    USERMAP,
    QMGRMAP,
    ADDRESSMAP,
    BLOCKUSER,
    BLOCKADDR;

    /** The field that a rule of this type must have. */
    public RuleField subject() {
      return switch (this) {
        case SSLPEERMAP -> RuleField.SSLPEER;
        case USERMAP -> RuleField.CLNTUSER;
        case QMGRMAP -> RuleField.QMNAME;
        case ADDRESSMAP -> RuleField.ADDRESS;
        case BLOCKUSER -> RuleField.USERLIST;
        case BLOCKADDR -> RuleField.ADDRLIST;
      };
    }

    public boolean isList() {
      return this == BLOCKUSER || this == BLOCKADDR;
    }

    public boolean takes(RuleField field) {
      return switch (field) {
        case DESCR, WARN -> true;
        case ADDRESS, USERSRC, MCAUSER, CHCKCLNT -> !isList();
        case SSLCERTI -> this == SSLPEERMAP;
        default -> field == subject();
      };
    }
  }

  /** The parameters of SET CHLAUTH. They are stored by name. */
  public enum RuleField {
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

    public AttributeKind<String> kind() {
      return switch (this) {
        case SSLPEER, SSLCERTI -> new AttributeKind.Text(1024, NamePattern::parse);
        case ADDRESS -> new AttributeKind.Text(256, AddressPattern::parse);
        case ADDRLIST ->
            new AttributeKind.Text(16_384, list -> items(list).forEach(AddressPattern::parse));
        case CLNTUSER, MCAUSER -> new AttributeKind.Name(ObjectType.USER);
        case USERSRC -> AttributeKind.Choice.of("MAP", "NOACCESS", "CHANNEL");
        case CHCKCLNT -> AttributeKind.Choice.of("ASQMGR", "REQUIRED", "REQDADM");
        case WARN -> AttributeKind.Choice.of("NO", "YES");
        case QMNAME, USERLIST, DESCR -> new AttributeKind.Text(16_384, anyText -> {});
      };
    }
  }

  public ChannelRule {
    Map<RuleField, String> ordered = new EnumMap<>(RuleField.class);
    ordered.putAll(values);
    ordered.values().removeIf(String::isEmpty);
    values = Collections.unmodifiableMap(ordered);
  }

  /** A field's value, which is empty if it is not set. */
  public String text(RuleField field) {
    return values.getOrDefault(field, "");
  }

  /** The users or addresses that a blocking rule lists. */
  public List<String> listed() {
    return items(text(type.subject()));
  }

  /** Whether it has USERSRC(NOACCESS). */
  boolean deniesAccess() {
    return text(RuleField.USERSRC).equals("NOACCESS");
  }

  /** Whether it has WARN(YES), and so only logs whom it would block. */
  boolean onlyWarns() {
    return text(RuleField.WARN).equals("YES");
  }

  /** What it asks beyond the queue manager's CHCKCLNT. The default, ASQMGR, is not stored. */
  PasswordCheck passwordCheck() {
    return PasswordCheck.valueOf(values.getOrDefault(RuleField.CHCKCLNT, "NONE"));
  }

  public ChannelRule withList(Collection<String> items) {
    Map<RuleField, String> changed = new HashMap<>(values);
    changed.put(type.subject(), String.join(",", items));
    return new ChannelRule(profile, type, changed);
  }

  /** The rule's unique key: its profile, its type, and whom it matches. */
  String key() {
    return Stream.of(
            RuleField.SSLPEER,
            RuleField.SSLCERTI,
            RuleField.CLNTUSER,
            RuleField.QMNAME,
            RuleField.ADDRESS)
        .map(this::text)
        .collect(Collectors.joining("\n", profile + "\n" + type + "\n", ""));
  }

  public String label() {
    return "CHLAUTH(%s) TYPE(%s)".formatted(profile, type);
  }

  static void write(ByteBuf out, ChannelRule rule) {
    Fields.writeText(out, rule.profile);
    Fields.writeText(out, rule.type.name());
    for (RuleField field : rule.values.keySet()) {
      Fields.writeText(out, field.name());
      Fields.writeText(out, rule.text(field));
    }
  }

  static ChannelRule read(ByteBuf in) {
    String profile = Fields.readText(in);
    Type type = Type.valueOf(Fields.readText(in));
    Map<RuleField, String> values = new EnumMap<>(RuleField.class);
    while (in.isReadable()) {
      values.put(RuleField.valueOf(Fields.readText(in)), Fields.readText(in));
    }
    return new ChannelRule(profile, type, values);
  }
}
