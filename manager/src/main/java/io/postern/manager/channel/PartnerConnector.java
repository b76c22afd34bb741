package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.PartnerConnection.ChannelListener;
import io.postern.manager.definition.Definition;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ManagerFrame.Welcome;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Makes the outbound connections of sender channels. Owned by the core's thread. */
public final class PartnerConnector {
  private final Host host;
  private final Scheduler scheduler;
  private final Effects effects;
  private final Catalog catalog;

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
    PartnerConnection connection =
        new PartnerConnection(host, scheduler, effects, catalog, channel, id, listener);
    connection.connect();
    return connection;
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
