package io.postern.manager.repair;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.IntLongHashMap;
import io.postern.manager.DataFolder;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.repair.Report.Branch;
import io.postern.manager.repair.Report.Depth;
import io.postern.manager.repair.Report.Fault;
import io.postern.manager.restore.RestoreMarker;
import io.postern.manager.state.Slots;
import io.postern.manager.topic.Subscription;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.store.JournalDraft;
import io.postern.store.JournalSurvey;
import io.postern.store.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A data folder at rest, checked and replayed without being changed. One thread owns it. */
public final class Inspection implements Closeable {
  private final JournalSurvey survey;
  private final Remains remains;
  private final boolean marked;

  private Inspection(JournalSurvey survey, Remains remains, boolean marked) {
    this.marked = marked;
    this.survey = survey;
    this.remains = remains;
  }

  /**
   * Reads a folder through. Damage is reported, not thrown.
   *
   * @throws IOException if it is no data folder, is in use, or is in a newer format
   */
  public static Inspection of(DataFolder folder, Progress progress) throws IOException {
    JournalSurvey survey = JournalSurvey.open(Folders.journalOf(folder), progress);
    try {
      return new Inspection(
          survey, new Remains(survey, progress), RestoreMarker.isIn(folder.journal()));
    } catch (IOException | RuntimeException e) {
      survey.close();
      throw e;
    }
  }

  public Report report() throws IOException {
    Registry registry = new Registry(remains.state(), survey);
    Slots slots = remains.state().slots();
    IntLongHashMap depths = new IntLongHashMap();
    for (int slot = slots.firstFrom(0); slot != NONE; slot = slots.firstFrom(slot + 1)) {
      depths.addTo(slots.queue(slot), 1);
    }
    List<Depth> queues = byName(registry.queues().stream().map(queue -> depthOf(queue, depths)));
    List<Depth> subscriptions =
        byName(registry.subscriptions().stream().map(one -> depthOf(one, depths)));
    return new Report(
        registry.catalog().all(ObjectType.QMGR).isEmpty() ? "" : registry.catalog().name(),
        survey.isSealed(),
        survey.bytes(),
        queues,
        subscriptions,
        registry.branches().stream().map(Inspection::summaryOf).toList(),
        Arrays.stream(depths.values().toArray()).sum(),
        registry.slotsInDoubt().size(),
        remains.damage().stream().map(Fault::of).toList());
  }

  private static Depth depthOf(LocalQueue queue, IntLongHashMap unclaimed) {
    return new Depth(queue.name(), unclaimed.remove(queue.id()));
  }

  private static Depth depthOf(Subscription subscription, IntLongHashMap unclaimed) {
    String client = subscription.party().clientId();
    String name = (client.isEmpty() ? "" : client + ": ") + subscription.source().subscription();
    return new Depth(name, unclaimed.remove(subscription.queue().id()));
  }

  private static List<Depth> byName(Stream<Depth> depths) {
    return depths.sorted(Comparator.comparing(Depth::name)).toList();
  }

  private static Branch summaryOf(PreparedBranch branch) {
    return new Branch(
        branch.id().toString(), branch.state().name(), branch.sent().size(), branch.taken().size());
  }

  /**
   * Writes all that was read into a new folder that starts.
   *
   * @return what had to be changed or left out, a sentence each
   */
  public List<String> salvage(DataFolder target, Progress progress) throws IOException {
    Salvage salvage = new Salvage(remains, new Registry(remains.state(), survey));
    try (JournalDraft draft = Folders.draftIn(target)) {
      salvage.writeTo(draft.folder(), progress);
      if (marked || remains.hasGaps() || !salvage.notes().isEmpty()) {
        RestoreMarker.addTo(draft);
      }
      draft.finish();
    }
    return salvage.notes();
  }

  @Override
  public void close() throws IOException {
    survey.close();
  }
}
