package io.postern.manager.security;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.PutAuthority;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Authority checks for the messages of one receiver channel. Owned by the core's thread. */
public final class PartnerPermissions {
  private final Security security;
  private final Catalog catalog;
  private final String channel;
  private final Permissions partner;

  public PartnerPermissions(Security security, Catalog catalog, String channel, Identity identity) {
    this.security = security;
    this.catalog = catalog;
    this.channel = channel;
    partner = security.permissions(identity);
  }

  public void check(Descriptor message) {
    check(message.user(), message.destination(), message.replyTo());
  }

  /** A message's user is unverified, so it can narrow the partner's rights but not widen them. */
  private void check(String user, Address destination, @Nullable Address replyTo) {
    partner.checkForward(destination, replyTo);
    Definition now = catalog.find(ObjectType.CHANNEL, channel);
    if (now != null && now.get(Attribute.PUTAUT) == PutAuthority.CTX) {
      security.permissions(new Identity(user, Role.APPLICATION)).checkForward(destination, replyTo);
    }
  }

  /**
   * A message that was not authorised, in the form in which it may be dead-lettered: with no
   * reply-to and no reports, if the reply-to is not authorised either.
   *
   * @throws Refusal if the partner has no authority on the dead-letter queue either
   */
  public Envelope asDeadLetter(Envelope message) {
    partner.checkForward(Address.queue(catalog.manager().get(Attribute.DEADQ)), null);
    Descriptor descriptor = message.descriptor();
    Address replyTo = descriptor.replyTo();
    try {
      if (replyTo != null) {
        check(descriptor.user(), replyTo, null);
      }
      return message;
    } catch (Refusal outOfReach) {
      Map<String, @Nullable Object> properties = message.properties();
      PropertyNames.REPORTS.forEach(properties::remove);
      return Envelope.encode(
          descriptor.routed(descriptor.destination(), null, descriptor.hops()),
          properties,
          message.body());
    }
  }
}
