package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.security.ChannelRule;
import io.postern.manager.security.ChannelRule.RuleField;
import io.postern.manager.security.ChannelRules;
import io.postern.manager.security.Refreshes;
import io.postern.manager.turn.Host;
import io.postern.transport.Refusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SET and DISPLAY CHLAUTH, and REFRESH SECURITY. Owned by the core's thread. */
record ChlauthCommands(Catalog catalog, ChannelRules rules, Refreshes refreshes, Host host) {
  /** The rules that IBM MQ comes with. Scripts remove them without having set them. */
  private static final Set<String> IBMS_RULES =
      Set.of(
          "CHLAUTH(*) TYPE(BLOCKUSER)",
          "CHLAUTH(SYSTEM.*) TYPE(ADDRESSMAP)",
          "CHLAUTH(SYSTEM.ADMIN.SVRCONN) TYPE(ADDRESSMAP)");

  void addTo(CommandTable commands) {
    commands.add(
        Verb.SET,
        "CHLAUTH",
        "(channel) TYPE(type) [ACTION(ADD|REPLACE|REMOVE|REMOVEALL)] [fields]",
        "Sets a rule on who may use a channel, and as which user.",
        this::set);
    commands.add(
        Verb.REFRESH,
        "SECURITY",
        " [TYPE(SSL)]",
        "With TYPE(SSL), reads the keys again.",
        this::refresh);
    DisplayCommands.add(commands, "CHLAUTH", "the channel rules", this::table, false);
  }

  private void set(CommandRequest request) {
    String action = request.choice("ACTION", "ADD", "ADD", "REPLACE", "REMOVE", "REMOVEALL");
    ChannelRule given = read(request);
    if (action.equals("REMOVEALL")) {
      removeAll(request, given);
      return;
    }
    ChannelRule.Type type = given.type();
    boolean clears = type.isList() && action.equals("REPLACE");
    if (given.text(type.subject()).isEmpty() && !clears) {
      throw new IllegalArgumentException(given.label() + " needs " + type.subject());
    }
    ChannelRule old = rules.like(given);
    if (action.equals("REMOVE")) {
      remove(request, old, given);
    } else if (type.isList()) {
      store(request, old, old == null || clears ? given : merged(old, given));
    } else if (old == null || action.equals("REPLACE") || old.equals(given)) {
      store(request, old, checkMapping(given));
      IbmAdministrators.warnOfUser(request, catalog, given.text(RuleField.MCAUSER));
    } else {
      request.refuseAsExisting(old.label() + " exists, and differs. Add ACTION(REPLACE)");
    }
  }

  private static ChannelRule read(CommandRequest request) {
    String profile = request.name().strip();
    ObjectType.CHANNEL.checkName(profile.replace('*', '_'));
    ChannelRule.Type type = request.choice("TYPE", "", ChannelRule.Type.class);
    if (type == ChannelRule.Type.BLOCKADDR && !profile.equals("*")) {
      throw new IllegalArgumentException(
          "TYPE(BLOCKADDR) is for every channel; write CHLAUTH('*')");
    }
    List<RuleField> fields = Stream.of(RuleField.values()).filter(type::takes).toList();
    request.allow(
        Stream.concat(Stream.of("TYPE", "ACTION", "CUSTOM"), fields.stream().map(RuleField::name))
            .toArray(String[]::new));
    Map<RuleField, String> values = new EnumMap<>(RuleField.class);
    for (RuleField field : fields) {
      if (!request.list(field.name()).isEmpty()) {
        values.put(field, request.value(field.name(), field.kind(), ""));
      }
    }
    // Defaults are not stored, so that two spellings of one rule are equal.
    values.remove(RuleField.USERSRC, "MAP");
    values.remove(RuleField.CHCKCLNT, "ASQMGR");
    values.remove(RuleField.WARN, "NO");
    return new ChannelRule(profile, type, values);
  }

  private static ChannelRule checkMapping(ChannelRule rule) {
    if (rule.text(RuleField.USERSRC).isEmpty() == rule.text(RuleField.MCAUSER).isEmpty()) {
      throw new IllegalArgumentException(
          rule.label() + " needs either an MCAUSER, or USERSRC(CHANNEL) or USERSRC(NOACCESS)");
    }
    return rule;
  }

  private static ChannelRule merged(ChannelRule old, ChannelRule given) {
    Map<RuleField, String> values = new HashMap<>(old.values());
    // An addition without WARN(YES) must block, and so the whole list does.
    values.remove(RuleField.WARN);
    values.putAll(given.values());
    Set<String> items = new LinkedHashSet<>(old.listed());
    items.addAll(given.listed());
    return new ChannelRule(old.profile(), old.type(), values).withList(items);
  }

  private void store(CommandRequest request, @Nullable ChannelRule old, ChannelRule wanted) {
    boolean empty = wanted.type().isList() && wanted.listed().isEmpty();
    if (wanted.equals(old) || (empty && old == null)) {
      request.print(wanted.label() + " is unchanged.");
    } else if (empty) {
      erase(request, wanted);
    } else {
      rules.put(wanted);
      request.changed(
          wanted.label() + (old == null ? " created" : " changed"), wanted.values().toString());
    }
  }

  private void remove(CommandRequest request, @Nullable ChannelRule old, ChannelRule given) {
    if (old == null) {
      if (!request.isAtStart() && !IBMS_RULES.contains(given.label())) {
        throw DefaultObjects.missing("That " + given.label());
      }
      request.print("There is no such " + given.label() + " to remove.");
    } else if (old.type().isList()) {
      List<String> rest = new ArrayList<>(old.listed());
      rest.removeAll(given.listed());
      store(request, old, old.withList(rest));
    } else {
      erase(request, old);
    }
  }

  private void removeAll(CommandRequest request, ChannelRule given) {
    List<ChannelRule> found =
        rules.all().stream()
            .filter(rule -> rule.profile().equals(given.profile()) && rule.type() == given.type())
            .toList();
    if (found.isEmpty()) {
      request.print("There is no " + given.label() + " to remove.");
    }
    found.forEach(rule -> erase(request, rule));
  }

  private void erase(CommandRequest request, ChannelRule rule) {
    rules.remove(rule);
    request.changed(rule.label() + " removed", rule.values().toString());
  }

  private Table table(String profile) {
    Table.Layout<ChannelRule> layout =
        new Table.Layout<ChannelRule>("CHLAUTH", ChannelRule::profile)
            .with("TYPE", ChannelRule::type);
    for (RuleField field : RuleField.values()) {
      layout.with(field.name(), rule -> rule.values().get(field));
    }
    return layout.of(rules.all().stream(), profile);
  }

  /** The command that recreates a rule, replacing any existing one. */
  static String script(ChannelRule rule) {
    StringJoiner lines = new StringJoiner(" +\n  ", "", " ACTION(REPLACE)\n");
    lines.add(
        "SET CHLAUTH(%s) TYPE(%s)".formatted(DefinitionWriter.quote(rule.profile()), rule.type()));
    rule.values()
        .forEach((field, value) -> lines.add(field + "(" + written(rule, field, value) + ")"));
    return lines.toString();
  }

  private static String written(ChannelRule rule, RuleField field, String value) {
    if (rule.type().isList() && field == rule.type().subject()) {
      return rule.listed().stream().map(DefinitionWriter::quote).collect(Collectors.joining(","));
    }
    return field.kind() instanceof AttributeKind.Choice ? value : DefinitionWriter.quote(value);
  }

  private void refresh(CommandRequest request) {
    request.allow("TYPE");
    String type = request.choice("TYPE", "AUTHSERV", "AUTHSERV", "CLASSES", "CONNAUTH", "SSL");
    if (!type.equals("SSL")) {
      refreshes.forgetLogins();
      request.print("Security is up to date: changes to it apply at once.");
      return;
    }
    if (!host.tls().hasStores()) {
      request.print(
          "There are no keys to read again. They come from --key-store and --trust-store.");
      return;
    }
    request.defer();
    host.compute(() -> reload(request), request::finish);
  }

  /** Runs off the core's thread, and returns the command's last step. */
  private Runnable reload(CommandRequest request) {
    try {
      host.tls().reload();
      return () -> {
        refreshes.keysReloaded();
        request.changed("The key store and the trust store were read again");
        host.tls().expiryWarnings(Instant.ofEpochMilli(host.nowMs())).forEach(request::warn);
      };
    } catch (Refusal refusal) {
      return () -> {
        throw refusal.reason().because(refusal.text() + ". The old keys stay in use");
      };
    }
  }
}
