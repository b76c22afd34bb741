package io.postern.manager.queue;

import io.postern.manager.state.Slots;
import io.postern.transport.frame.MessageState;
import java.util.List;

/**
 * Who has a message that is in no lane. The slot keeps it in place of its lane, so that it takes no
 * memory and the delivery of a message need not set it.
 */
enum Holder {
  DELAY_TREE(0, MessageState.SCHEDULED),
  DELAY_LINE(1, MessageState.RETRYING),
  PREPARED_BRANCH(2, MessageState.PREPARED);

  private static final List<Holder> ALL = List.of(values());

  private final int mark;
  private final MessageState state;

  Holder(int number, MessageState state) {
    mark = Backlog.LANES + number;
    this.state = state;
  }

  void mark(Slots slots, int slot) {
    slots.markHolder(slot, mark);
  }

  static MessageState stateOf(Slots slots, int slot) {
    if (slots.isWaiting(slot)) {
      return MessageState.WAITING;
    }
    int number = slots.lane(slot) - Backlog.LANES;
    return number < 0 ? MessageState.HELD : ALL.get(number).state;
  }
}
