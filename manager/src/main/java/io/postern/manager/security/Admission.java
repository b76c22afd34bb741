package io.postern.manager.security;

import io.postern.manager.security.Login.Proof;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.link.Link;
import io.postern.transport.link.TlsSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** On what grounds one link was let in, so that they can be tested again. Owned by the core. */
public final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  private final Gate gate;
  private final Login login;
  private final Link link;
  private @Nullable Entry asClient;
  private @Nullable Entry asPartner;

  private record Entry(String channel, @Nullable String partner, Identity identity) {}

  public Admission(Gate gate, Login login, Link link) {
    this.gate = gate;
    this.login = login;
    this.link = link;
  }

  /**
   * Lets a client in. A channel's sender is only screened, until it says which channel it wants.
   */
  public Identity ofClient(String channel) {
    if (channel.equals(ConnectionFrame.Hello.PARTNER)) {
      gate.screen(login, link);
      return new Identity(login.proof() == Proof.PASSWORD ? login.user() : "", false);
    }
    asClient = enter(channel, null);
    return asClient.identity();
  }

  public Identity ofPartner(String channel, String manager) {
    asPartner = enter(channel, manager);
    return asPartner.identity();
  }

  private Entry enter(String channel, @Nullable String partner) {
    Identity identity;
    try {
      identity = gate.admit(login, link, channel, partner);
    } catch (Refusal refusal) {
      LOG.warn("Refused {}: {}", caller(channel), refusal.forLog());
      throw refusal;
    }
    if (login.proof() != Proof.NONE || link.tls() != null) {
      LOG.info("Logged in as {}: {}", Printable.of(identity.user()), caller(channel));
    }
    return new Entry(channel, partner, identity);
  }

  private String caller(String channel) {
    TlsSession tls = link.tls();
    return Printable.of(
        (login.proof() == Proof.NONE ? "a caller" : login.user())
            + " from "
            + link.peer()
            + (tls != null && tls.hasCertificate() ? " with certificate " + tls.subject() : "")
            + (channel.isEmpty() ? "" : " on channel " + channel));
  }

  /** Throws a {@link Refusal} if the link would not be let in now, or not as the same identity. */
  public void review() {
    gate.screen(login, link);
    review(asClient);
    review(asPartner);
  }

  private void review(@Nullable Entry entry) {
    if (entry != null
        && !gate.admit(login, link, entry.channel, entry.partner).equals(entry.identity)) {
      throw Reason.CONNECTION_BROKEN.because(
          "Its identity has been changed, so it must connect again");
    }
  }
}
