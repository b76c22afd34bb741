package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Definition;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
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

  PartnerConnection connection(Definition channel, PartnerConnection.ChannelListener listener) {
    return new PartnerConnection(host, scheduler, effects, catalog.name(), channel, listener);
  }

  /** Makes a ping. An older partner does not tell its own number, and repeats {@code confirmed}. */
  ChannelPing ping(
      Definition channel,
      long confirmed,
      Consumer<ChannelPing.Answer> answered,
      Consumer<Refusal> failed) {
    OpenChannel open =
        new OpenChannel(
            channel.name(), catalog.name(), catalog.incarnation(), confirmed, false, true);
    return new ChannelPing(this, channel, host.newId(), open, answered, failed);
  }
}
