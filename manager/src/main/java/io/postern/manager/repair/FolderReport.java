package io.postern.manager.repair;

import io.postern.store.Damage;
import java.util.List;

/**
 * What a data folder holds, as far as it can be read.
 *
 * @param manager its queue manager's name, or empty if that is lost
 * @param sealed whether a clean stop or a backup left it, not a crash
 * @param strays the messages whose queue is not defined
 * @param inDoubt the messages that channels have sent and not had confirmed
 */
public record FolderReport(
    String manager,
    boolean sealed,
    long recordBytes,
    List<Depth> queues,
    List<Depth> subscriptions,
    List<BranchSummary> branches,
    long strays,
    long inDoubt,
    List<Fault> damage) {
  /** The messages on a queue or a durable subscription, including those that branches hold. */
  public record Depth(String name, long depth) {}

  /** An XA branch that waits for its transaction manager. */
  public record BranchSummary(String id, String state, int sent, int taken) {}

  /** A fault, and the bytes of records that it hides, which is -1 if that is not known. */
  public record Fault(String description, long lostBytes) {
    static Fault of(Damage damage) {
      return new Fault(damage.description(), damage.lostBytes());
    }
  }
}
