package io.postern.manager.security;

import static io.postern.manager.security.ChannelRule.Type.SSLPEERMAP;
import static io.postern.manager.security.ChannelRule.Type.USERMAP;

import io.postern.manager.catalog.Definitions;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.PasswordCheck;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.ChannelRule.RuleField;
import io.postern.manager.security.Login.Proof;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.net.TlsSession;
import io.postern.transport.net.Transport;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether to accept a connection, and with which identity. A decision depends only on the
 * login, the transport and the definitions, so it can be made again when those change. Owned by the
 * core's thread.
 */
public final class ConnectionAuthorizer {
  /** The channel of a client that names none. */
  public static final String DEFAULT_CHANNEL = "SYSTEM.DEF.SVRCONN";

  private final Definitions catalog;
  private final RuleMatcher rules;
  private final ConnectAuthority authority;
  private final Authenticator authenticator;
  private final boolean servesTls;

  /** Throws a {@link Refusal} unless the authority records let an identity connect. */
  interface ConnectAuthority {
    void check(Identity who, boolean asPartner);
  }

  ConnectionAuthorizer(
      Definitions catalog,
      Authenticator authenticator,
      RuleMatcher rules,
      ConnectAuthority authority,
      boolean servesTls) {
    this.rules = rules;
    this.authority = authority;
    this.catalog = catalog;
    this.servesTls = servesTls;
    this.authenticator = authenticator;
  }

  /** Checks a Hello's credentials, and calls {@code passed} or {@code refused}, now or later. */
  public void logIn(
      Transport transport,
      String user,
      String password,
      Consumer<Login> passed,
      Consumer<Refusal> refused) {
    if (lacksRequiredTls(transport) && !user.equals(Identity.TOKEN_USER)) {
      refused.accept(needsTls());
    } else {
      authenticator.check(user, password, transport.peerAddress(), passed, refused);
    }
  }

  private boolean lacksRequiredTls(Transport transport) {
    return servesTls
        && transport.tls() == null
        && !transport.isEmbedded()
        && !catalog.manager().get(Attribute.PLAINTXT);
  }

  private static Refusal needsTls() {
    return Reason.NOT_AUTHORIZED.because(
        "This queue manager takes only TLS. Use tls://, or SSLCIPH on a sender channel");
  }

  /** Refuses a caller that no channel could let in. */
  public void precheck(Login login, Transport transport) {
    if (login.proof() == Proof.TOKEN) {
      return;
    }
    if (lacksRequiredTls(transport)) {
      throw needsTls();
    }
    rules.checkAddress(transport.peerAddress());
    if (login.proof() == Proof.PASSWORD) {
      authenticator.checkStillKnown(login);
    } else if (!isOpenTo(transport) && !hasCertificate(transport)) {
      throw needsCredentials(login);
    }
  }

  private boolean isOpenTo(Transport transport) {
    return transport.isLocal() && !authenticator.anyUser();
  }

  private static boolean hasCertificate(Transport transport) {
    TlsSession tls = transport.tls();
    return tls != null && tls.hasCertificate();
  }

  private Refusal needsCredentials(Login login) {
    if (!authenticator.anyUser()) {
      return Reason.NOT_AUTHORIZED.because(
          "Other machines must log in, and no user is defined. Use DEFINE USER, or map a certificate");
    }
    return login.user().isEmpty()
        ? Reason.NOT_AUTHORIZED.because("A user and a password are needed, or a mapped certificate")
        : Authenticator.wrong();
  }

  /**
   * Lets a caller in on a channel, or refuses it.
   *
   * @param channelName empty if a client names none
   * @param partner the name that a sending queue manager gives itself; null for a client
   */
  public Identity admit(
      Login login, Transport transport, String channelName, @Nullable String partner) {
    precheck(login, transport);
    if (login.proof() == Proof.TOKEN) {
      return new Identity(login.user(), Role.ADMINISTRATOR);
    }
    boolean byPassword = login.proof() == Proof.PASSWORD;
    Identity caller =
        byPassword || isOpenTo(transport) ? authenticator.identityOf(login) : identity("");
    Identity admitted;
    if (transport.isEmbedded() && channelName.isEmpty()) {
      checkPassword(authenticator.policy().get(Attribute.CHCKLOCL), login, caller);
      admitted = caller;
    } else {
      admitted = throughChannel(login, caller, transport, channel(channelName), partner);
    }
    authority.check(admitted, partner != null);
    return admitted;
  }

  private Identity throughChannel(
      Login login,
      Identity caller,
      Transport transport,
      Definition channel,
      @Nullable String partner) {
    ChannelTls.check(channel, transport);
    ChannelRule rule = rules.map(channel.name(), transport, caller.user(), partner);
    boolean byPassword = login.proof() == Proof.PASSWORD;
    ChannelRule.Type mappedBy = rule == null ? null : rule.type();
    String mapped = rule == null ? "" : rule.text(RuleField.MCAUSER);
    boolean adopts =
        byPassword && partner == null && authenticator.policy().get(Attribute.ADOPTCTX);
    if (mapped.isEmpty() && !adopts) {
      mapped = channel.get(Attribute.MCAUSER);
    }
    boolean byCertificate = mappedBy == SSLPEERMAP || ChannelTls.needsCertificate(channel);
    if (!byPassword && !isOpenTo(transport) && (!byCertificate || mapped.isEmpty())) {
      throw needsCredentials(login);
    }
    boolean keepsOwn = mapped.isEmpty() || mapped.equals(caller.user()) || caller.isReadOnly();
    Identity admitted = keepsOwn ? caller : identity(mapped);
    rules.checkUser(channel.name(), caller);
    rules.checkUser(channel.name(), admitted);
    checkPassword(rule == null ? PasswordCheck.NONE : rule.passwordCheck(), login, admitted);
    if (partner == null) {
      checkPassword(authenticator.policy().get(Attribute.CHCKCLNT), login, admitted);
    } else if (byPassword && mappedBy != USERMAP && mappedBy != SSLPEERMAP) {
      // Otherwise any user could call a receiver, and have the rights of its MCAUSER.
      authority.check(caller, true);
    }
    return admitted;
  }

  private void checkPassword(PasswordCheck check, Login login, Identity who) {
    boolean needed =
        check == PasswordCheck.REQUIRED || (check == PasswordCheck.REQDADM && who.administers());
    if (needed && login.proof() != Proof.PASSWORD) {
      throw Reason.NOT_AUTHORIZED.because(
          authenticator.anyUser()
              ? "A user and a password are needed, since CHCKCLNT or CHCKLOCL is " + check
              : "CHCKCLNT or CHCKLOCL is %s, but no user is defined, so no password can be right. Use DEFINE USER"
                  .formatted(check));
    }
  }

  /** A channel that does not exist is refused later, to a caller who has logged in. */
  private Definition channel(String name) {
    String wanted = name.isEmpty() ? DEFAULT_CHANNEL : name;
    Definition stored = catalog.find(ObjectType.CHANNEL, wanted);
    return stored != null ? stored : new Definition(ObjectType.CHANNEL, wanted, Map.of());
  }

  private Identity identity(String user) {
    return new Identity(user, authenticator.roleOf(user));
  }
}
