package io.postern.manager.channel;

import io.postern.manager.definition.Definition;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ManagerFrame.Welcome;
import java.util.UUID;
import java.util.function.Consumer;

/** A call that goes as far as opening a channel, and changes nothing at either end. */
final class Ping implements Call.Caller {
  private final UUID connection;
  private final OpenChannel open;
  private final Call call;
  private final Consumer<String> answered;
  private final Consumer<Refusal> failed;

  Ping(Surroundings core, Definition channel, Consumer<String> answered, Consumer<Refusal> failed) {
    this.answered = answered;
    this.failed = failed;
    connection = core.host().newId();
    open =
        new OpenChannel(
            channel.name(), core.catalog().name(), core.catalog().incarnation(), 0, false, true);
    call = new Call(core, channel, this);
  }

  void start() {
    call.dial();
  }

  @Override
  public UUID connection() {
    return connection;
  }

  @Override
  public OpenChannel welcomed(Welcome welcome) {
    return open;
  }

  @Override
  public void opened(ChannelOpened answer, Outbox outbox) {
    call.hangUp();
    answered.accept(call.partner());
  }

  @Override
  public void failed(Refusal why) {
    failed.accept(why);
  }
}
