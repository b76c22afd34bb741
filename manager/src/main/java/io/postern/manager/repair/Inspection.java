package io.postern.manager.repair;

import com.carrotsearch.hppc.IntLongHashMap;
import io.postern.manager.DataFolder;
import io.postern.manager.catalog.CatalogEntry;
import io.postern.manager.repair.FolderReport.BranchSummary;
import io.postern.manager.repair.FolderReport.Depth;
import io.postern.manager.repair.FolderReport.Fault;
import io.postern.manager.restore.RestoreMarker;
import io.postern.manager.state.DurableState;
import io.postern.manager.topic.StoredSubscription;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.store.JournalDraft;
import io.postern.store.JournalScan;
import io.postern.store.ProgressListener;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A data folder at rest, checked and replayed without being changed. One thread owns it. */
public final class Inspection implements Closeable {
  private final JournalScan scan;
  private final RecoveredState recovered;
  private final boolean marked;

  private Inspection(JournalScan scan, RecoveredState recovered, boolean marked) {
    this.marked = marked;
    this.scan = scan;
    this.recovered = recovered;
  }

  /**
   * Reads a folder through. Damage is reported, not thrown.
   *
   * @throws IOException if it is no data folder, is in use, or is in a newer format
   */
  public static Inspection of(DataFolder folder, ProgressListener progress) throws IOException {
    JournalScan scan = JournalScan.open(Folders.journalOf(folder), progress);
    try {
      return new Inspection(
          scan, new RecoveredState(scan, progress), RestoreMarker.isIn(folder.journal()));
    } catch (IOException | RuntimeException e) {
      scan.close();
      throw e;
    }
  }

  public FolderReport report() throws IOException {
    RecoveredRegisters registers = new RecoveredRegisters(recovered.state());
    DurableState state = recovered.state();
    IntLongHashMap depths = new IntLongHashMap();
    state.takenSlots().forEach(slot -> depths.addTo(state.placement(slot).queue(), 1));
    List<Depth> queues = byName(registers.queues().stream().map(queue -> depthOf(queue, depths)));
    List<Depth> subscriptions =
        byName(registers.subscriptions().stream().map(one -> depthOf(one, depths)));
    return new FolderReport(
        registers.managerName(),
        scan.isSealed(),
        scan.bytes(),
        queues,
        subscriptions,
        registers.branches().stream().map(Inspection::summaryOf).toList(),
        Arrays.stream(depths.values().toArray()).sum(),
        registers.slotsInDoubt().size(),
        recovered.damage().stream().map(Fault::of).toList());
  }

  private static Depth depthOf(CatalogEntry queue, IntLongHashMap uncounted) {
    return new Depth(queue.definition().name(), uncounted.remove(queue.queueId()));
  }

  private static Depth depthOf(StoredSubscription subscription, IntLongHashMap uncounted) {
    String client = subscription.clientId();
    String name = (client.isEmpty() ? "" : client + ": ") + subscription.source().subscription();
    return new Depth(name, uncounted.remove(subscription.queueId()));
  }

  private static List<Depth> byName(Stream<Depth> depths) {
    return depths.sorted(Comparator.comparing(Depth::name)).toList();
  }

  private static BranchSummary summaryOf(PreparedBranch branch) {
    return new BranchSummary(
        branch.id().toString(), branch.state().name(), branch.sent().size(), branch.taken().size());
  }

  /**
   * Writes all that was read into a new folder that starts.
   *
   * @return what had to be changed or left out, a sentence each
   */
  public List<String> salvage(DataFolder target, ProgressListener progress) throws IOException {
    Salvage salvage = new Salvage(recovered, new RecoveredRegisters(recovered.state()));
    try (JournalDraft draft = Folders.draftIn(target)) {
      salvage.writeTo(draft.folder(), progress);
      if (marked || recovered.hasGaps() || !salvage.notes().isEmpty()) {
        RestoreMarker.addTo(draft);
      }
      draft.finish();
    }
    return salvage.notes();
  }

  @Override
  public void close() throws IOException {
    scan.close();
  }
}
