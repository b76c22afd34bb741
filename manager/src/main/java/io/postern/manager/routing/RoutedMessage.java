package io.postern.manager.routing;

import io.postern.manager.topic.ClientIdentity;
import io.postern.transport.message.Envelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that has passed every check of its route, in the form in which it will be stored.
 *
 * @param copies all that SUB objects and streaming queues make of it. They have none of their own.
 * @param key the duplicate key that it is checked by, which covers its copies too
 */
public record RoutedMessage(
    Envelope message,
    Route route,
    ClientIdentity sender,
    List<RoutedMessage> copies,
    @Nullable DuplicateKey key) {
  RoutedMessage(Envelope message, Route route, ClientIdentity sender, List<RoutedMessage> copies) {
    this(message, route, sender, copies, null);
  }

  public RoutedMessage(Envelope message, Route route, ClientIdentity sender) {
    this(message, route, sender, List.of());
  }

  /**
   * Whether a copy is stored in this message's record and buffer, and so takes only a slot. Any
   * other copy has an Envelope of its own.
   */
  boolean sharesRecordWith(RoutedMessage copy) {
    return copy.message == message;
  }

  /** The size of the copies that have records of their own. */
  public long copiedBytes() {
    long bytes = 0;
    for (int i = 0; i < copies.size(); i++) {
      bytes += sharesRecordWith(copies.get(i)) ? 0 : copies.get(i).message.size();
    }
    return bytes;
  }
}
