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
  private final Consumer<Answer> answered;
  private final Consumer<Refusal> failed;

  private UUID incarnation = new UUID(0, 0);

  /** Who answered, and the last number that it has from this sender. */
  record Answer(String manager, UUID incarnation, long reached) {}

  /** An older partner does not tell its own number, and repeats {@code confirmed}. */
  Ping(
      Surroundings core,
      Definition channel,
      long confirmed,
      Consumer<Answer> answered,
      Consumer<Refusal> failed) {
    this.answered = answered;
    this.failed = failed;
    connection = core.host().newId();
    open =
        new OpenChannel(
            channel.name(),
            core.catalog().name(),
            core.catalog().incarnation(),
            confirmed,
            false,
            true);
    call = new Call(core, channel, this);
  }

  void start() {
    call.dial();
  }

  void cancel() {
    call.hangUp();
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
  public void opened(ChannelOpened answer, Outbox outbox) {
    call.hangUp();
    answered.accept(new Answer(call.partner(), incarnation, answer.reached()));
  }

  @Override
  public void failed(Refusal why) {
    failed.accept(why);
  }
}
