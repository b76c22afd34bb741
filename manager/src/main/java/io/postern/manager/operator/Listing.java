package io.postern.manager.operator;

import io.postern.manager.operator.Visitor.Next;
import io.postern.manager.queue.MessageKey;
import io.postern.manager.queue.QueueContents;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects one page of messages. Owned by the core's thread. */
final class Listing implements Visitor {
  /** The heap of an entry beside its message. */
  private static final int ENTRY_BYTES = 160;

  private final QueueContents contents;
  private final int limit;
  private final int maxBodyBytes;
  private final int pageBytes;
  private final List<ListedMessage> messages = new ArrayList<>();
  private long bytes;
  private boolean more;

  Listing(QueueContents contents, int limit, int maxBodyBytes, int pageBytes) {
    this.contents = contents;
    this.limit = limit;
    this.maxBodyBytes = Math.max(0, maxBodyBytes);
    this.pageBytes = pageBytes;
  }

  @Override
  public boolean needsContent() {
    return true;
  }

  @Override
  public Next visit(MessageKey key, @Nullable Envelope content, Runnable resume) {
    Envelope message = Objects.requireNonNull(content);
    Envelope shown = cut(message);
    bytes += shown.size() + ENTRY_BYTES;
    more = messages.size() >= limit || (bytes > pageBytes && !messages.isEmpty());
    if (more) {
      return Next.STOP;
    }
    messages.add(
        new ListedMessage(
            key.toString(),
            contents.stateOf(key),
            contents.deliveryCountOf(key),
            message.size() - message.bodyOffset(),
            shown.equals(message),
            shown));
    return Next.GO_ON;
  }

  private Envelope cut(Envelope message) {
    if (message.bodyOffset() > pageBytes) {
      return Envelope.encode(message.descriptor(), Map.of(), null);
    }
    int size = (int) Math.min(pageBytes, (long) message.bodyOffset() + maxBodyBytes);
    return size >= message.size() ? message : Envelope.wrap(Arrays.copyOf(message.bytes(), size));
  }

  MessagePage page(Mark mark) {
    return new MessagePage(
        List.copyOf(messages), more, mark.toString(), contents.queue().delaysElapsed());
  }
}
