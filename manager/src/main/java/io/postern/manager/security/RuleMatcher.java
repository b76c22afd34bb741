package io.postern.manager.security;

import io.postern.manager.catalog.Definitions;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.NamePattern;
import io.postern.manager.security.ChannelRule.RuleField;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.net.TlsSession;
import io.postern.transport.net.Transport;
import java.net.InetAddress;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the channel rules to a caller. Owned by the thread that owns the rules. */
record RuleMatcher(Definitions catalog, Supplier<Collection<ChannelRule>> rules) {
  private static final Logger LOG = LoggerFactory.getLogger(RuleMatcher.class);
  private static final String ADMINISTRATORS = "*MQADMIN";

  private static final Comparator<ChannelRule> PRECEDENCE =
      Comparator.comparing(ChannelRule::profile, Profile.MOST_SPECIFIC_FIRST)
          .thenComparing(ChannelRule::type)
          .thenComparingInt(rule -> -NamePattern.parse(rule.text(RuleField.SSLPEER)).precision())
          .thenComparingInt(rule -> -NamePattern.parse(rule.text(RuleField.SSLCERTI)).precision())
          .thenComparing(rule -> rule.text(RuleField.QMNAME), Profile.MOST_SPECIFIC_FIRST)
          .thenComparingDouble(
              rule -> AddressPattern.parse(rule.text(RuleField.ADDRESS)).breadth());

  private Stream<ChannelRule> of(String channel) {
    return catalog.manager().get(Attribute.CHLAUTH)
        ? rules.get().stream().filter(rule -> Profile.fits(rule.profile(), channel))
        : Stream.empty();
  }

  void checkAddress(@Nullable InetAddress address) {
    if (address == null) {
      return;
    }
    of("")
        .filter(rule -> rule.type() == ChannelRule.Type.BLOCKADDR)
        .filter(
            rule ->
                rule.listed().stream().anyMatch(one -> AddressPattern.parse(one).matches(address)))
        .forEach(rule -> block(rule, "address " + AddressPattern.show(address)));
  }

  /** Only the most specific list counts, so that one channel can let in whom the others block. */
  void checkUser(String channel, Identity who) {
    of(channel)
        .filter(rule -> rule.type() == ChannelRule.Type.BLOCKUSER)
        .min(PRECEDENCE)
        .filter(
            rule ->
                rule.listed().contains(who.user())
                    || (who.administers() && rule.listed().contains(ADMINISTRATORS)))
        .ifPresent(rule -> block(rule, "user " + who.user() + " on channel " + channel));
  }

  /**
   * The mapping rule that applies to a caller, or null.
   *
   * @param partner the name that a sending queue manager gives itself; null for a client
   * @throws Refusal if the rule has USERSRC(NOACCESS)
   */
  @Nullable ChannelRule map(
      String channel, Transport transport, String user, @Nullable String partner) {
    InetAddress address = transport.peerAddress();
    List<ChannelRule> matching =
        of(channel)
            .filter(rule -> matches(rule, transport.tls(), user, partner))
            .filter(rule -> AddressPattern.parse(rule.text(RuleField.ADDRESS)).matches(address))
            .sorted(PRECEDENCE)
            .toList();
    for (ChannelRule rule : matching) {
      if (!rule.deniesAccess()) {
        return rule;
      }
      block(rule, "address " + AddressPattern.show(address) + " on channel " + channel);
    }
    return null;
  }

  private static boolean matches(
      ChannelRule rule, @Nullable TlsSession tls, String user, @Nullable String partner) {
    return switch (rule.type()) {
      case SSLPEERMAP ->
          tls != null
              && tls.hasCertificate()
              && NamePattern.parse(rule.text(RuleField.SSLPEER)).matches(tls.subject())
              && NamePattern.parse(rule.text(RuleField.SSLCERTI)).matches(tls.issuer());
      case USERMAP -> rule.text(RuleField.CLNTUSER).equals(user);
      case QMGRMAP -> partner != null && Profile.fits(rule.text(RuleField.QMNAME), partner);
      case ADDRESSMAP -> true;
      case BLOCKUSER, BLOCKADDR -> false;
    };
  }

  private static void block(ChannelRule rule, String whom) {
    Refusal refusal = Reason.NOT_AUTHORIZED.because(rule.label() + " blocks " + whom);
    if (!rule.onlyWarns()) {
      throw refusal;
    }
    LOG.warn("But for WARN(YES), {}", refusal.forLog());
  }
}
