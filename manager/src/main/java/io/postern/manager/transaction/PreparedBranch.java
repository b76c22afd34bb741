package io.postern.manager.transaction;

import com.carrotsearch.hppc.IntArrayList;
import io.netty.buffer.ByteBuf;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.state.SlotLists;
import io.postern.transport.Fields;
import io.postern.transport.frame.BranchId;
import java.util.List;
import java.util.Locale;

/**
 * An XA branch that has promised to commit if asked, and the messages that it holds meanwhile.
 *
 * @param sent stored, but in no lane
 * @param application that of the connection which started it, as is the address
 */
public record PreparedBranch(
    BranchId id,
    BranchState state,
    long preparedAtMs,
    IntArrayList sent,
    IntArrayList taken,
    String application,
    String address) {
  /** The order is part of the disk format. */
  public enum BranchState {
    PREPARED,
    /** An operator committed it, and its transaction manager has yet to hear. */
    HEURISTIC_COMMIT,
    HEURISTIC_ROLLBACK
  }

  /** Its id, as operators see it. */
  public String name() {
    return id.toString().toUpperCase(Locale.ROOT);
  }

  static void write(ByteBuf out, PreparedBranch branch, QueuedMessages messages) {
    StoredBranchId.write(out, branch.id);
    Fields.writeChoice(out, branch.state);
    out.writeLong(branch.preparedAtMs);
    SlotLists.write(out, branch.sent, messages);
    SlotLists.write(out, branch.taken, messages);
    Fields.writeText(out, branch.application);
    Fields.writeText(out, branch.address);
  }

  public static PreparedBranch read(ByteBuf in) {
    PreparedBranch branch =
        new PreparedBranch(
            StoredBranchId.read(in),
            Fields.readChoice(in, List.of(BranchState.values())),
            in.readLong(),
            SlotLists.read(in),
            SlotLists.read(in),
            // Older entries end here.
            in.isReadable() ? Fields.readText(in) : "",
            in.isReadable() ? Fields.readText(in) : "");
    branch.sent.removeAll(QueuedMessages.NONE);
    branch.taken.removeAll(QueuedMessages.NONE);
    return branch;
  }
}
