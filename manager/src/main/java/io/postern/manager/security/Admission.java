package io.postern.manager.security;

import io.postern.manager.definition.Choices.Role;
import io.postern.manager.security.Login.Proof;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.net.TlsSession;
import io.postern.transport.net.Transport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The login and identity with which one connection was accepted, kept so that they can be rechecked
 * when definitions change. Owned by the core's thread.
 */
public final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  private final ConnectionAuthorizer authorizer;
  private final Login login;
  private final Transport transport;
  private @Nullable Decision asClient;
  private @Nullable Decision asPartner;
  private boolean logsLogin = true;

  private record Decision(String channel, @Nullable String partner, Identity identity) {}

  public Admission(ConnectionAuthorizer authorizer, Login login, Transport transport) {
    this.authorizer = authorizer;
    this.login = login;
    this.transport = transport;
  }

  /** Authorises the client that sent this hello. */
  public Identity ofClient(ConnectionFrame.Hello hello) {
    // The console connects for each operation, and has logged its user's login with their address.
    logsLogin =
        !transport.isEmbedded() || !hello.application().equals(ConnectionFrame.Hello.MESSAGE_TOOL);
    return ofClient(hello.channel());
  }

  /** SASL has a client name the user that it means to be, so no other may take that one's place. */
  private void checkNamedUser(Identity admitted) {
    TlsSession tls = transport.tls();
    if (!transport.protocol().equals(Transport.NATIVE_PROTOCOL)
        && tls != null
        && tls.hasCertificate()
        && login.proof() == Proof.NONE
        && !login.user().isEmpty()
        && !login.user().equals(admitted.user())) {
      throw Reason.NOT_AUTHORIZED.because(
          "The client asks to act as a user other than its certificate's. Name that one, or none");
    }
  }

  /** Authorises a client. A channel's sender gets only the precheck, until it names its channel. */
  public Identity ofClient(String channel) {
    if (channel.equals(ConnectionFrame.Hello.PARTNER)) {
      authorizer.precheck(login, transport);
      return new Identity(login.proof() == Proof.PASSWORD ? login.user() : "", Role.APPLICATION);
    }
    asClient = enter(channel, null);
    return asClient.identity();
  }

  public Identity ofPartner(String channel, String manager) {
    asPartner = enter(channel, manager);
    return asPartner.identity();
  }

  private Decision enter(String channel, @Nullable String partner) {
    Identity identity;
    try {
      identity = authorizer.admit(login, transport, channel, partner);
      checkNamedUser(identity);
    } catch (Refusal refusal) {
      LOG.warn("Refused {}: {}", caller(channel), refusal.forLog());
      throw refusal;
    }
    if (logsLogin && (login.proof() != Proof.NONE || transport.tls() != null)) {
      LOG.info("Logged in as {}: {}", Printable.of(identity.user()), caller(channel));
    }
    return new Decision(channel, partner, identity);
  }

  private String caller(String channel) {
    TlsSession tls = transport.tls();
    String who = login.proof() == Proof.NONE ? "a caller" : login.user();
    String with = tls != null && tls.hasCertificate() ? " with certificate " + tls.subject() : "";
    String on = channel.isEmpty() ? "" : " on channel " + channel;
    return Printable.of(who + " from " + transport.peer() + with + on);
  }

  /** Throws a {@link Refusal} if the connection would now be refused, or get another identity. */
  public void recheck() {
    authorizer.precheck(login, transport);
    recheck(asClient);
    recheck(asPartner);
  }

  private void recheck(@Nullable Decision entry) {
    if (entry != null
        && !authorizer
            .admit(login, transport, entry.channel, entry.partner)
            .equals(entry.identity)) {
      throw Reason.CONNECTION_BROKEN.because(
          "Its identity has been changed, so it must connect again");
    }
  }
}
