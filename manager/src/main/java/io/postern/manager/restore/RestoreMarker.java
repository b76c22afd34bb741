package io.postern.manager.restore;

import io.postern.manager.channel.Channels;
import io.postern.manager.session.DeduplicationState;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Returned;
import io.postern.store.JournalDraft;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An empty file which says that a journal may lack work that was confirmed: it is a backup, was
 * restored from one, or was salvaged. The first start turns it into records, and deletes it.
 */
public final class RestoreMarker {
  private static final Logger LOG = LoggerFactory.getLogger(RestoreMarker.class);
  private static final String FILE = "restored";

  private RestoreMarker() {}

  public static void addTo(JournalDraft draft) throws IOException {
    draft.addEmptyFile(FILE);
  }

  /** Marks a journal whose folder the caller will sync. */
  public static void addTo(Path journal) throws IOException {
    Files.createFile(journal.resolve(FILE));
  }

  public static boolean isIn(Path journal) {
    return Files.exists(journal.resolve(FILE));
  }

  /**
   * Prepares a marked folder to start, before its journal is opened: messages are marked as
   * redelivered, channels are held, and earlier outcomes become unknown. If a crash keeps the
   * marker, it is all done again.
   */
  public static void apply(Path journal) throws IOException {
    if (!isIn(journal)) {
      return;
    }
    try (OfflineWriter writer = new OfflineWriter(journal)) {
      DurableState state = writer.log().state();
      for (var slots = state.takenSlots().iterator(); slots.hasNext(); ) {
        Placement message = state.placement(slots.nextInt());
        if (!message.possiblyDelivered()) {
          writer.writeChange(new Returned(message.slot(), message.backouts(), true));
        }
      }
      Channels.markRestored(writer.log());
      DeduplicationState.markRestored(writer.log());
      writer.force();
      Files.delete(journal.resolve(FILE));
    }
    LOG.warn(
        "{} comes from a backup or a salvage. Its messages are marked as redelivered, and its"
            + " sender and receiver channels wait for START CHANNEL",
        journal);
  }
}
