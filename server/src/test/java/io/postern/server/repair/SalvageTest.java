package io.postern.server.repair;

import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.DataFolder;
import io.postern.manager.QueueManager;
import io.postern.manager.repair.Backups;
import io.postern.manager.repair.FolderReport;
import io.postern.manager.repair.FolderReport.BranchSummary;
import io.postern.manager.repair.FolderReport.Depth;
import io.postern.manager.repair.Inspection;
import io.postern.store.ProgressListener;
import io.postern.transport.frame.BranchId;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Folders with a gap between the messages "gap-start" and "gap-end". */
class SalvageTest {
  private static final ProgressListener QUIET = (done, total) -> {};
  private static final BranchId BRANCH = new BranchId(1, "0a", "0b");

  @TempDir private Path temp;
  private Path data;
  private QueueManager manager;
  private JMSContext context;
  private XAJMSContext xaContext;
  private XAResource xa;
  private FolderReport report;
  private List<String> notes;

  @BeforeEach
  void start() throws IOException {
    data = temp.resolve("data");
    start(data);
    manager.mqsc("DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)\nDEFINE QLOCAL(MARKS)");
  }

  private void start(Path folder) throws IOException {
    manager = QueueManager.builder("PAY").data(folder).start();
    context = new PosternConnectionFactory(manager.url()).createContext();
    xaContext = new PosternXAConnectionFactory(manager.url()).createXAContext();
    xa = xaContext.getXAResource();
  }

  @AfterEach
  void stop() {
    context.close();
    xaContext.close();
    manager.close();
  }

  @Test
  void aSoundFolderIsReportedUnchangedAndComesThroughWhole() throws Exception {
    String large = "0123456789".repeat(500_000);
    context.createSharedDurableConsumer(context.createTopic("news"), "one").close();
    context.createSharedDurableConsumer(context.createTopic("news"), "two").close();
    context.createProducer().send(context.createTopic("news"), "published");
    send("A", "first", large);
    prepare("prepared");
    stop();
    Map<Path, String> before = Segments.contents(data);
    salvage();

    assertThat(Segments.contents(data).equals(before)).as("unchanged").isTrue();
    assertThat(report.manager()).isEqualTo("PAY");
    assertThat(report.damage()).isEmpty();
    assertThat(report.queues()).contains(new Depth("A", 3), new Depth("B", 0));
    assertThat(report.subscriptions()).containsExactly(new Depth("one", 1), new Depth("two", 1));
    assertThat(report.branches()).containsExactly(new BranchSummary("1:0a:0b", "PREPARED", 1, 0));
    assertThat(notes).isEmpty();
    assertThat(drain("A").equals(List.of("first", large))).as("both bodies").isTrue();
    xa.commit(BRANCH, false);
    assertThat(drain("A")).containsExactly("prepared");
    assertThat(drain(context.createSharedDurableConsumer(context.createTopic("news"), "two")))
        .containsExactly("published");
  }

  @Test
  void aSlotThatWasFreedInTheGapDoesNotLendItsQueueToTheNextMessage() throws Exception {
    send("A", "slot reused in the gap", "slot reused after it");
    send("B", "before");
    send("MARKS", "gap-start");
    assertThat(drain("A")).hasSize(2);
    send("MARKS", "gap-end");
    send("B", "after");
    salvageWithGap();

    assertThat(report.damage()).singleElement().matches(fault -> fault.lostBytes() > 0);
    assertThat(drain("B")).containsExactly("before", "after");
    try (JMSConsumer consumer = context.createConsumer(context.createQueue("A"))) {
      assertThat(consumer.receive(30_000))
          .satisfies(again -> assertThat(again.getJMSRedelivered()).isTrue())
          .satisfies(again -> assertThat(again.getBody(String.class)).endsWith("in the gap"));
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  @Test
  void aBranchThatEndedInTheGapDoesNotClaimTheNextMessageInItsSlot() throws Exception {
    prepare("slot reused in the gap", "slot reused after it", "slot idle");
    send("MARKS", "gap-start");
    xa.rollback(BRANCH);
    send("MARKS", "gap-end");
    send("B", "after");
    salvageWithGap();

    assertThat(notes).anyMatch(note -> note.contains("XA branch 1:0a:0b"));
    assertThat(xa.recover(TMSTARTRSCAN)).isEmpty();
    assertThat(drain("B")).containsExactly("after");
    assertThat(drain("A")).isEmpty();
    assertThat(drain("SALVAGED.XA")).containsExactly("slot reused in the gap", "slot idle");
  }

  @Test
  void aBranchThatTheGapDidNotTouchStillCommits() throws Exception {
    prepare("prepared");
    send("MARKS", "gap-start", "gap-end");
    send("B", "after");
    salvageWithGap();

    assertThat(drain("A")).isEmpty();
    xa.commit(BRANCH, false);
    assertThat(drain("A")).containsExactly("prepared");
  }

  @Test
  void aLongMessageWithAHoleInItIsReportedLostAndItsNeighboursAreKept() throws Exception {
    String half = "x".repeat(3_000_000);
    send("A", "before", half + "gap-start gap-end" + half + half + half, "after");
    salvageWithGap();

    assertThat(notes).singleElement().asString().matches("A message of .* bytes is lost.*");
    assertThat(drain("A")).containsExactly("before", "after");
  }

  @Test
  void messagesWhoseQueueWasDefinedInTheGapGetAQueue() throws Exception {
    send("MARKS", "gap-start");
    send("NEW", "gap-end", "one", "two");
    salvageWithGap();

    assertThat(report.strays()).isEqualTo(2);
    assertThat(notes).containsExactly("Messages set aside on queue SALVAGED.6: 2.");
    assertThat(drain("SALVAGED.6")).containsExactly("one", "two");
  }

  @Test
  void aQueueThatWasDeletedInTheGapDoesNotGetTheMessagesOfTheNextWithItsId() throws Exception {
    manager.mqsc("DEFINE QLOCAL(OLD)");
    send("MARKS", "gap-start");
    manager.mqsc("DELETE QLOCAL(OLD)");
    send("MARKS", "gap-end");
    stop();
    start(data);
    send("NEW", "for NEW");
    salvageWithGap();

    assertThat(drain("OLD")).isEmpty();
    assertThat(drain("SALVAGED.6")).containsExactly("for NEW");
  }

  @Test
  void withoutItsManifestAndFirstSegmentAFolderStillGivesUpItsMessages() throws Exception {
    send("MARKS", "keeps the first segment");
    stop();
    start(data);
    send("A", "survivor");
    stop();
    Files.delete(Segments.holding(data, "keeps the first segment"));
    Files.delete(data.resolve("journal/manifest"));
    salvage();

    assertThat(report.manager()).isEmpty();
    assertThat(notes).anyMatch(note -> note.contains("--name"));
    assertThat(drain("SALVAGED.3")).containsExactly("survivor");
  }

  @Test
  void aRunningFolderIsNotCheckedAndADamagedOneIsNotRestored() throws Exception {
    DataFolder folder = new DataFolder(data);
    DataFolder target = new DataFolder(temp.resolve("restored"));
    assertThatThrownBy(() -> Inspection.of(folder, QUIET)).hasMessageContaining("in use");
    send("A", "gap-start", "gap-end");
    stop();
    Segments.wipe(data, "gap-start", "gap-end");
    assertThatThrownBy(() -> Backups.restore(folder, target, QUIET))
        .hasMessageContainingAll("damaged", data.toString());
    assertThat(target.journal()).doesNotExist();
  }

  private void salvageWithGap() throws IOException {
    stop();
    Segments.wipe(data, "gap-start", "gap-end");
    salvage();
  }

  private void salvage() throws IOException {
    DataFolder target = new DataFolder(temp.resolve("salvaged"));
    try (Inspection inspection = Inspection.of(new DataFolder(data), QUIET)) {
      report = inspection.report();
      notes = inspection.salvage(target, QUIET);
    }
    start(target.path());
  }

  private void prepare(String... texts) throws XAException {
    xa.start(BRANCH, TMNOFLAGS);
    for (String text : texts) {
      xaContext.createProducer().send(xaContext.createQueue("A"), text);
    }
    xa.end(BRANCH, TMSUCCESS);
    xa.prepare(BRANCH);
  }

  private void send(String queue, String... texts) {
    for (String text : texts) {
      context.createProducer().send(context.createQueue(queue), text);
    }
  }

  private List<String> drain(String queue) {
    return drain(context.createConsumer(context.createQueue(queue)));
  }

  private static List<String> drain(JMSConsumer consumer) {
    try (consumer) {
      List<String> texts = new ArrayList<>();
      for (String text; (text = consumer.receiveBodyNoWait(String.class)) != null; ) {
        texts.add(text);
      }
      return texts;
    }
  }
}
