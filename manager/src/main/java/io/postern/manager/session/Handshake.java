package io.postern.manager.session;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.replica.Group;
import io.postern.manager.replica.Redirector;
import io.postern.manager.security.Admission;
import io.postern.manager.security.ConnectionAuthorizer;
import io.postern.manager.security.Identity;
import io.postern.manager.security.Permissions;
import io.postern.manager.security.Security;
import io.postern.manager.security.StopSwitch;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.Utf8;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.Transport;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Logs a caller in, and makes its client and its {@link Welcome}. Owned by the core's thread. */
public final class Handshake {
  private static final int MIN_HEARTBEAT_MS = 50;
  private static final int MAX_HEARTBEAT_MS = 600_000;

  private final UUID bootId = UUID.randomUUID();
  private final MemoryBudget budget;
  private final Scheduler scheduler;
  private final Catalog catalog;
  private final Security security;
  private final SessionFactory sessions;
  private final @Nullable Group group;
  private final StopSwitch stopSwitch;

  public Handshake(
      MemoryBudget budget,
      Scheduler scheduler,
      Catalog catalog,
      Security security,
      SessionFactory sessions,
      @Nullable Group group,
      StopSwitch stopSwitch) {
    this.stopSwitch = stopSwitch;
    this.group = group;
    this.budget = budget;
    this.scheduler = scheduler;
    this.catalog = catalog;
    this.security = security;
    this.sessions = sessions;
  }

  void logIn(
      Transport transport, Hello hello, Consumer<Admission> admitted, Consumer<Refusal> refused) {
    ConnectionAuthorizer authorizer = security.authorizer();
    authorizer.logIn(
        transport,
        hello.user(),
        hello.password(),
        login -> admitted.accept(new Admission(authorizer, login, transport)),
        refused);
  }

  /** A caller who asks for a stop comes under the rules of the default channel. */
  void requestStop(Transport transport, Hello hello, Admission admission) {
    stopSwitch.request(transport, hello, admission.ofClient(""));
  }

  ServerClient newClient(ServerConnection connection, Hello hello, Identity identity) {
    Definition channel = catalog.find(ObjectType.CHANNEL, hello.channel());
    int maxLength = channel == null ? Envelope.MAX_LENGTH : channel.get(Attribute.MAXMSGL);
    Permissions permissions = security.permissions(identity, hello.application());
    // A partner's role is not known until it names its channel.
    boolean mayBeReadOnly = identity.isReadOnly() || hello.channel().equals(Hello.PARTNER);
    Hello own = mayBeReadOnly ? withOwnId(hello, identity) : hello;
    return new ServerClient(connection, own, identity, permissions, maxLength, budget, sessions);
  }

  /**
   * DISPLAY CONN shows others' ids, under which a caller could end their sessions or temporary
   * queues.
   */
  private static Hello withOwnId(Hello hello, Identity identity) {
    return new Hello(
        hello.request(),
        UUID.nameUUIDFromBytes(Utf8.encode(hello.client() + identity.user())),
        hello.user(),
        hello.password(),
        hello.channel(),
        hello.application(),
        hello.heartbeatMs(),
        hello.lingerMs());
  }

  /** What a caller is told of this leader's group. A lone queue manager tells nothing. */
  Optional<Replicas> replicas(Hello hello) {
    return group == null ? Optional.empty() : Redirector.noticeFor(hello, group.status());
  }

  /** Ends the handshake's limits, and starts heartbeats. */
  void establish(Transport transport, Hello hello) {
    int askedMs = Math.max(MIN_HEARTBEAT_MS, Math.min(hello.heartbeatMs(), MAX_HEARTBEAT_MS));
    transport.establish(
        group == null ? askedMs : Math.min(askedMs, Replicas.HEARTBEAT_MS), askedMs);
  }

  Welcome welcome(Hello hello) {
    return new Welcome(
        hello.request(),
        catalog.name(),
        catalog.incarnation(),
        bootId,
        hello.agreedVersion(),
        scheduler.nowMs());
  }
}
