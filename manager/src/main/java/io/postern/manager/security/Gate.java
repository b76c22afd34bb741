package io.postern.manager.security;

import static io.postern.manager.definition.Attribute.MCAUSER;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.ChannelRule.Field;
import io.postern.manager.security.Login.Proof;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.link.Link;
import io.postern.transport.link.TlsSession;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets in, and as whom. A decision depends only on the login, the link and the
 * definitions, so it can be made again when those change. Owned by the core's thread.
 */
public final class Gate {
  /** The channel of a client that names none. */
  private static final String DEFAULT_CHANNEL = "SYSTEM.DEF.SVRCONN";

  private final Security security;
  private final Catalog catalog;
  private final Logins logins;
  private final boolean servesTls;

  Gate(Security security, Catalog catalog, boolean servesTls) {
    this.security = security;
    this.catalog = catalog;
    this.servesTls = servesTls;
    logins = security.logins();
  }

  /** Checks the credentials of a greeting, and calls one of the two, now or later. */
  public void logIn(
      Link link, String user, String password, Consumer<Login> passed, Consumer<Refusal> refused) {
    if (isTooPlain(link) && !user.equals(Identity.TOKEN_USER)) {
      refused.accept(needsTls());
    } else {
      logins.check(user, password, AddressPattern.of(link), link.isLocal(), passed, refused);
    }
  }

  private boolean isTooPlain(Link link) {
    return servesTls
        && link.tls() == null
        && !link.isEmbedded()
        && !catalog.manager().on(Attribute.PLAINTXT);
  }

  private static Refusal needsTls() {
    return Reason.NOT_AUTHORIZED.because(
        "This queue manager takes only TLS. Use tls://, or SSLCIPH on a sender channel");
  }

  /** Refuses a caller that no channel could let in. */
  public void screen(Login login, Link link) {
    if (login.proof() == Proof.TOKEN) {
      return;
    }
    if (isTooPlain(link)) {
      throw needsTls();
    }
    security.rules().checkAddress(AddressPattern.of(link));
    if (login.proof() == Proof.PASSWORD) {
      if (catalog.find(ObjectType.USER, login.user()) == null) {
        throw Reason.NOT_AUTHORIZED.because("User " + login.user() + " has been deleted");
      }
    } else if (!isOpenTo(link) && !hasCertificate(link)) {
      throw needsCredentials(login);
    }
  }

  private boolean isOpenTo(Link link) {
    return link.isLocal() && !logins.anyUser();
  }

  private static boolean hasCertificate(Link link) {
    TlsSession tls = link.tls();
    return tls != null && tls.hasCertificate();
  }

  private Refusal needsCredentials(Login login) {
    if (!logins.anyUser()) {
      return Reason.NOT_AUTHORIZED.because(
          "Other machines must log in, and no user is defined. Use DEFINE USER, or map a certificate");
    }
    return login.user().isEmpty()
        ? Reason.NOT_AUTHORIZED.because("A user and a password are needed, or a mapped certificate")
        : Logins.wrong();
  }

  /**
   * Lets a caller in on a channel, or refuses it.
   *
   * @param channelName empty if a client names none
   * @param partner the name that a sending queue manager gives itself; null for a client
   */
  public Identity admit(Login login, Link link, String channelName, @Nullable String partner) {
    screen(login, link);
    if (login.proof() == Proof.TOKEN) {
      return new Identity(login.user(), true);
    }
    boolean byPassword = login.proof() == Proof.PASSWORD;
    Identity caller = identity(byPassword || isOpenTo(link) ? login.user() : "");
    Identity admitted;
    if (link.isEmbedded() && channelName.isEmpty()) {
      checkPassword(logins.policy().text(Attribute.CHCKLOCL), login, caller);
      admitted = caller;
    } else {
      admitted = throughChannel(login, caller, link, channel(channelName), partner);
    }
    security.permits(admitted).checkConnect(partner != null);
    return admitted;
  }

  private Identity throughChannel(
      Login login, Identity caller, Link link, Definition channel, @Nullable String partner) {
    ChannelTls.check(channel, link);
    ChannelRule rule = security.rules().map(channel.name(), link, caller.user(), partner);
    boolean byPassword = login.proof() == Proof.PASSWORD;
    String mapped = rule == null ? "" : rule.text(Field.MCAUSER);
    boolean adopts = byPassword && partner == null && logins.policy().on(Attribute.ADOPTCTX);
    if (mapped.isEmpty() && !adopts) {
      mapped = channel.text(MCAUSER);
    }
    boolean byCertificate =
        is(rule, ChannelRule.Type.SSLPEERMAP) || ChannelTls.needsCertificate(channel);
    if (!byPassword && !isOpenTo(link) && (!byCertificate || mapped.isEmpty())) {
      throw needsCredentials(login);
    }
    Identity admitted = mapped.isEmpty() ? caller : identity(mapped);
    security.rules().checkUser(channel.name(), caller);
    security.rules().checkUser(channel.name(), admitted);
    checkPassword(rule == null ? "" : rule.text(Field.CHCKCLNT), login, admitted);
    if (partner == null) {
      checkPassword(logins.policy().text(Attribute.CHCKCLNT), login, admitted);
    } else if (byPassword
        && !is(rule, ChannelRule.Type.USERMAP)
        && !is(rule, ChannelRule.Type.SSLPEERMAP)) {
      // Otherwise any user could call a receiver, and have the rights of its MCAUSER.
      security.permits(caller).checkConnect(true);
    }
    return admitted;
  }

  private static boolean is(@Nullable ChannelRule rule, ChannelRule.Type type) {
    return rule != null && rule.type() == type;
  }

  private static void checkPassword(String check, Login login, Identity who) {
    boolean needed = check.equals("REQUIRED") || (check.equals("REQDADM") && who.administers());
    if (needed && login.proof() != Proof.PASSWORD) {
      throw Reason.NOT_AUTHORIZED.because(
          "A user and a password are needed, since CHCKCLNT or CHCKLOCL is " + check);
    }
  }

  /** A channel that does not exist is refused later, to a caller who has logged in. */
  private Definition channel(String name) {
    String wanted = name.isEmpty() ? DEFAULT_CHANNEL : name;
    Definition stored = catalog.find(ObjectType.CHANNEL, wanted);
    return stored != null ? stored : new Definition(ObjectType.CHANNEL, wanted, Map.of());
  }

  private Identity identity(String user) {
    return new Identity(user, logins.administers(user));
  }
}
