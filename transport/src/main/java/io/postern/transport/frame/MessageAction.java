package io.postern.transport.frame;

import io.postern.transport.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * What an operator does with the selected messages.
 *
 * @param target where a move puts them; null for any other kind
 */
public record MessageAction(ActionKind kind, @Nullable Address target) {
  public static final MessageAction DELETE = new MessageAction(ActionKind.DELETE, null);
  public static final MessageAction REPLAY = new MessageAction(ActionKind.REPLAY, null);

  /** The order is part of the protocol. */
  public enum ActionKind {
    DELETE("deleted"),
    MOVE("moved"),
    /** Sends dead letters, or the messages of a backout queue, back to where each was going. */
    REPLAY("replayed");

    private final String participle;

    ActionKind(String participle) {
      this.participle = participle;
    }

    public String participle() {
      return participle;
    }
  }

  public MessageAction {
    if ((kind == ActionKind.MOVE) == (target == null)) {
      throw new IllegalArgumentException("a move has a target, and no other action has");
    }
  }

  public static MessageAction moveTo(Address target) {
    return new MessageAction(ActionKind.MOVE, target);
  }
}
