package io.postern.manager.channel;

import io.postern.manager.definition.Definition;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ManagerFrame.Welcome;
import java.util.UUID;
import java.util.function.Consumer;

/** PING CHANNEL: connects as far as opening the channel, and changes nothing at either end. */
final class ChannelPing implements PartnerConnection.ChannelListener {
  private final UUID connection;
  private final OpenChannel open;
  private final PartnerConnection partnerConnection;
  private final Consumer<Answer> answered;
  private final Consumer<Refusal> failed;

  private UUID incarnation = new UUID(0, 0);

  /** Who answered, and the last number that it has from this sender. */
  record Answer(String manager, UUID incarnation, long lastReceived) {}

  ChannelPing(
      PartnerConnector connector,
      Definition channel,
      UUID connection,
      OpenChannel open,
      Consumer<Answer> answered,
      Consumer<Refusal> failed) {
    this.connection = connection;
    this.open = open;
    this.answered = answered;
    this.failed = failed;
    partnerConnection = connector.connection(channel, this);
  }

  void start() {
    partnerConnection.connect();
  }

  void cancel() {
    partnerConnection.close();
  }

  @Override
  public UUID connection() {
    return connection;
  }

  @Override
  public OpenChannel welcomed(Welcome welcome) {
    incarnation = welcome.incarnation();
    return open;
  }

  @Override
  public void opened(ChannelOpened answer) {
    partnerConnection.close();
    answered.accept(new Answer(partnerConnection.partner(), incarnation, answer.lastReceived()));
  }

  @Override
  public void failed(Refusal why) {
    failed.accept(why);
  }
}
