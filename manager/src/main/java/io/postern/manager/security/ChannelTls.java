package io.postern.manager.security;

import static io.postern.manager.definition.Attribute.SSLCAUTH;
import static io.postern.manager.definition.Attribute.SSLCIPH;
import static io.postern.manager.definition.Attribute.SSLPEER;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.net.CipherSpec;
import io.postern.transport.net.TlsSession;
import io.postern.transport.net.Transport;

/** What a channel's definition asks of a transport, at either end. */
public final class ChannelTls {
  private ChannelTls() {}

  /** Refuses the transport that a sender has opened, before anything is said on it. */
  public static void checkOutgoing(Definition channel, Transport transport) {
    check(channel, transport);
    boolean exposed = transport.tls() == null && !transport.isLocal();
    if (exposed && !channel.isBlank(Attribute.PASSWORD) && !channel.get(Attribute.PLAINTXT)) {
      throw refusal(channel, "would send its PASSWORD in clear. Give it SSLCIPH, or PLAINTXT(YES)");
    }
  }

  static boolean needsCertificate(Definition channel) {
    return !channel.isBlank(SSLPEER) || (!channel.isBlank(SSLCIPH) && channel.get(SSLCAUTH));
  }

  static void check(Definition channel, Transport transport) {
    if (channel.isBlank(SSLCIPH) && channel.isBlank(SSLPEER)) {
      return;
    }
    TlsSession tls = transport.tls();
    if (tls == null) {
      throw refusal(channel, "needs TLS. Use tls://, or SSLCIPH at both ends");
    }
    if (!channel.isBlank(SSLCIPH) && !cipher(channel).accepts(tls)) {
      throw refusal(
          channel,
          "has %s, and this connection uses %s. Set the option cipherSpec, or the sender's SSLCIPH"
              .formatted(channel.show(SSLCIPH), tls.suite()));
    }
    if (needsCertificate(channel) && !tls.hasCertificate()) {
      throw refusal(
          channel, "needs a certificate that the queue manager's trust store vouches for");
    }
    if (!channel.get(SSLPEER).matches(tls.subject())) {
      throw refusal(channel, "has an SSLPEER that " + tls.subject() + " does not match");
    }
  }

  /** A later JVM may have dropped a suite, which then stops only the channels that name it. */
  public static CipherSpec cipher(Definition channel) {
    try {
      return CipherSpec.parse(channel.get(SSLCIPH));
    } catch (IllegalArgumentException e) {
      throw refusal(channel, "has an unusable SSLCIPH: " + e.getMessage());
    }
  }

  private static Refusal refusal(Definition channel, String cause) {
    return Reason.NOT_AUTHORIZED.because("Channel " + channel.name() + " " + cause);
  }
}
