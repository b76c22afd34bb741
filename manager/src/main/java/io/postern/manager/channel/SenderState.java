package io.postern.manager.channel;

import static io.postern.manager.state.QueuedMessages.NONE;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntHashSet;
import io.netty.buffer.ByteBuf;
import io.postern.manager.queue.DeliveryOutcome;
import io.postern.manager.queue.Queues;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.state.SlotLists;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.transport.Fields;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;

/**
 * A sender channel's durable state: the last sequence number that its partner confirmed, and the
 * in-doubt message for each later number. A batch is on disk before any of it is sent, so whatever
 * number the receiver later reports, the sender can tell which messages it has.
 *
 * <p>Owned by the core's thread.
 */
final class SenderState {
  private static final SenderSequence NEW = new SenderSequence(new UUID(0, 0), 0, false);

  private final String channel;
  private final SenderRegisters registers;
  private final Queues queues;
  private final ArrayDeque<Batch> inDoubt;
  private SenderSequence sequence;
  private long moved;

  /**
   * A sender's last confirmed sequence number.
   *
   * @param partner the incarnation that the number was agreed with
   * @param reset whether the partner must adopt the number at the next start
   */
  private record SenderSequence(UUID partner, long confirmed, boolean reset) {
    static void write(ByteBuf out, SenderSequence sequence) {
      Fields.writeUuid(out, sequence.partner);
      out.writeLong(sequence.confirmed).writeBoolean(sequence.reset);
    }

    static SenderSequence read(ByteBuf in) {
      return new SenderSequence(Fields.readUuid(in), in.readLong(), in.readBoolean());
    }
  }

  /** The registers that hold the state of all senders. */
  static final class SenderRegisters {
    private final Register<SenderSequence> sequence;
    private final Register<Batch> batches;
    private final RestoreHolds holds;

    SenderRegisters(Log log, RestoreHolds holds) {
      this.holds = holds;
      sequence = new Register<>(log, "senders", SenderSequence::write, SenderSequence::read);
      batches =
          new Register<>(
              log,
              Batch.REGISTER,
              (out, batch) ->
                  SlotLists.write(
                      out.writeLong(batch.first()), batch.slots(), log.state().messages()),
              Batch::read);
    }

    /** A pending reset in a backup may have been applied since, and must not be applied twice. */
    void cancelResets() {
      new TreeMap<>(sequence.entries())
          .forEach(
              (channel, old) ->
                  sequence.put(channel, new SenderSequence(old.partner(), old.confirmed(), false)));
    }

    void addHeldSlots(IntHashSet held) {
      batches.entries().values().forEach(batch -> held.addAll(batch.slots()));
    }
  }

  SenderState(String channel, SenderRegisters registers, Queues queues) {
    this.channel = channel;
    this.registers = registers;
    this.queues = queues;
    sequence = Objects.requireNonNullElse(registers.sequence.get(channel), NEW);
    inDoubt = new ArrayDeque<>(registers.batches.startingWith(channel + " "));
  }

  long confirmed() {
    return sequence.confirmed();
  }

  /** The last number given to a message. */
  long assigned() {
    return inDoubt.isEmpty() ? confirmed() : inDoubt.getLast().last();
  }

  int inDoubt() {
    return (int) (assigned() - confirmed());
  }

  /** How many messages have left for the partner since the queue manager started. */
  long moved() {
    return moved;
  }

  boolean isReset() {
    return sequence.reset();
  }

  /** Starts afresh with a partner that is new, unless messages are in doubt with the old one. */
  void setPartner(String manager, UUID partner) {
    if (partner.equals(sequence.partner())) {
      return;
    }
    checkNothingInDoubt(manager, partner);
    if (registers.holds.isUnverified(channel) && !isReset()) {
      // The two ends may have connected since the backup, so the partner must be at zero.
      write(new SenderSequence(partner, 0, false));
    } else {
      // A first partner must be at zero. Otherwise this end was restored from an earlier backup.
      write(new SenderSequence(partner, confirmed(), !sequence.equals(NEW)));
    }
  }

  /** Throws if the channel could not open with the partner's last received number. */
  void compare(String manager, UUID partner, long lastReceived) {
    if (partner.equals(sequence.partner())) {
      checkLastReceived(manager, lastReceived);
    } else {
      checkNothingInDoubt(manager, partner);
      if (lastReceived != 0) {
        throw mismatch(manager, lastReceived);
      }
    }
  }

  private void checkNothingInDoubt(String manager, UUID partner) {
    if (inDoubt() > 0) {
      throw Reason.SEQUENCE_MISMATCH.because(
          ("Messages %s to %s are in doubt with incarnation %s, but %s is now incarnation %s and"
                  + " knows nothing of them. Run RESOLVE CHANNEL(%s) ACTION(BACKOUT) to send them"
                  + " again, or ACTION(COMMIT) if they arrived and were used")
              .formatted(
                  confirmed() + 1, assigned(), sequence.partner(), manager, partner, channel));
    }
  }

  /** Resolves in-doubt messages by the number that the receiver reports as the channel opens. */
  void resume(String manager, long lastReceived) {
    checkLastReceived(manager, lastReceived);
    resolveAt(lastReceived, false);
    registers.holds.verified(channel);
  }

  private void checkLastReceived(String manager, long lastReceived) {
    if (lastReceived < confirmed() || lastReceived > assigned()) {
      throw mismatch(manager, lastReceived);
    }
  }

  private Refusal mismatch(String manager, long lastReceived) {
    String resolve =
        inDoubt() > 0 ? "RESOLVE CHANNEL(%s) ACTION(BACKOUT|COMMIT)" : "RESET CHANNEL(%s)";
    return Reason.SEQUENCE_MISMATCH.because(
        ("This end has sent up to %s and had %s confirmed, but %s has reached %s: one of the two"
                + " was restored from a backup. Check what was lost or repeated, then run "
                + resolve)
            .formatted(assigned(), confirmed(), manager, lastReceived, channel));
  }

  /** Resolves all in-doubt messages as RESOLVE CHANNEL says. */
  void resolve(boolean commit) {
    resolveAt(commit ? assigned() : confirmed(), true);
  }

  void reset(long next) {
    write(new SenderSequence(sequence.partner(), next - 1, true));
  }

  /** Records a batch as in doubt, numbered after {@link #assigned}, and holds its slots. */
  void record(IntArrayList slots) {
    Batch batch = new Batch(assigned() + 1, slots);
    inDoubt.add(batch);
    registers.batches.put(key(batch), batch);
  }

  /** Removes the batches that have arrived whole. */
  void confirm(long lastReceived) {
    long confirmed = confirmed();
    while (!inDoubt.isEmpty() && inDoubt.peek().last() <= lastReceived) {
      confirmed = inDoubt.peek().last();
      close(inDoubt.remove(), lastReceived);
    }
    write(new SenderSequence(sequence.partner(), confirmed, false));
  }

  private void resolveAt(long lastReceived, boolean reset) {
    while (!inDoubt.isEmpty()) {
      close(inDoubt.remove(), lastReceived);
    }
    write(new SenderSequence(sequence.partner(), lastReceived, reset));
  }

  private void close(Batch batch, long lastReceived) {
    registers.batches.remove(key(batch));
    Actor actor = Actor.channel(channel, "");
    for (int i = 0; i < batch.slots().size(); i++) {
      int slot = batch.slots().get(i);
      moved += batch.first() + i <= lastReceived ? 1 : 0;
      if (slot != NONE && batch.first() + i <= lastReceived) {
        queues.tracer().record(slot, Kind.CONFIRMED, actor, "");
        queues.remove(slot);
      } else if (slot != NONE) {
        queues.requeue(slot, DeliveryOutcome.RELEASED, actor);
      }
    }
  }

  private void write(SenderSequence changed) {
    if (!changed.equals(sequence)) {
      sequence = changed;
      registers.sequence.put(channel, changed);
    }
  }

  /** Keys sort by number, and no channel's name has a blank. */
  private String key(Batch batch) {
    return channel + " " + HexFormat.of().toHexDigits(batch.first());
  }
}
