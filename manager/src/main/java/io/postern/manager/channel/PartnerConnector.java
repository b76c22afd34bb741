package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.PartnerConnection.ChannelListener;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.ConnectionName;
import io.postern.manager.definition.Definition;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.HostRotation;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Makes the outbound connections of sender channels. Owned by the core's thread. */
public final class PartnerConnector {
  private static final int MAX_HEARTBEAT_SECONDS = 600;

  private final Host host;
  private final Scheduler scheduler;
  private final Effects effects;
  private final Catalog catalog;

  /** By channel name. */
  private final Map<String, KnownHosts> known = new HashMap<>();

  private record KnownHosts(List<ConnectionName> names, HostRotation hosts) {}

  public PartnerConnector(Host host, Scheduler scheduler, Effects effects, Catalog catalog) {
    this.host = host;
    this.scheduler = scheduler;
    this.effects = effects;
    this.catalog = catalog;
  }

  /** Begins to open a channel. */
  PartnerConnection connect(Definition channel, ChannelListener listener) {
    // A fixed id, so that the partner fences an older transport that may still carry a reset.
    UUID id =
        UUID.nameUUIDFromBytes(
            (catalog.incarnation() + channel.name()).getBytes(StandardCharsets.UTF_8));
    return connect(channel, id, listener);
  }

  private PartnerConnection connect(Definition channel, UUID id, ChannelListener listener) {
    Hello hello =
        new Hello(
            Frame.VERSION,
            id,
            channel.get(Attribute.USERID),
            channel.get(Attribute.PASSWORD),
            Hello.PARTNER,
            "channel " + channel.name() + " from " + catalog.name(),
            heartbeatMs(channel),
            0);
    PartnerDialer dialer =
        new PartnerDialer(host, scheduler, effects, channel, hostsOf(channel), hello);
    PartnerConnection connection =
        new PartnerConnection(scheduler, effects, catalog, channel, dialer, listener);
    dialer.dial(connection);
    return connection;
  }

  private static int heartbeatMs(Definition channel) {
    int seconds = channel.get(Attribute.HBINT);
    return 1000 * (seconds == 0 ? MAX_HEARTBEAT_SECONDS : Math.min(seconds, MAX_HEARTBEAT_SECONDS));
  }

  /**
   * A group's replicas are remembered from the last connection, since CONNAME may list only one.
   */
  private HostRotation hostsOf(Definition channel) {
    List<ConnectionName> names = channel.get(Attribute.CONNAME);
    HostRotation hosts =
        new HostRotation(
            names.stream()
                .map(name -> InetSocketAddress.createUnresolved(name.host(), name.port()))
                .toList());
    KnownHosts last = known.put(channel.name(), new KnownHosts(names, hosts));
    if (last != null && last.names().equals(names)) {
      hosts.continueFrom(last.hosts());
    }
    return hosts;
  }

  /**
   * PING CHANNEL: connects as far as opening the channel, and changes nothing at either end. An
   * older partner does not tell its own number, and repeats {@code confirmed}.
   */
  PartnerConnection ping(
      Definition channel,
      long confirmed,
      BiConsumer<Welcome, ChannelOpened> answered,
      Consumer<Refusal> failed) {
    return connect(
        channel,
        host.newId(),
        new ChannelListener() {
          @Override
          public void welcomed(PartnerConnection connection, Welcome partner) {
            connection.openChannel(confirmed, false, true);
          }

          @Override
          public void opened(PartnerConnection connection, Welcome partner, ChannelOpened answer) {
            connection.close();
            answered.accept(partner, answer);
          }

          @Override
          public void failed(Refusal why) {
            failed.accept(why);
          }
        });
  }
}
