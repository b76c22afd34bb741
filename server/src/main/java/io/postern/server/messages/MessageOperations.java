package io.postern.server.messages;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.protocol.AckMode;
import io.postern.transport.Refusal;
import io.postern.transport.Utf8;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.ConnectionFrame.ActOnMessages;
import io.postern.transport.frame.ConnectionFrame.InquireProgress;
import io.postern.transport.frame.ConnectionFrame.ListMessages;
import io.postern.transport.frame.ConnectionFrame.ReadMessage;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.ManagerFrame.Acted;
import io.postern.transport.frame.ManagerFrame.Listed;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks the queue manager to list messages or act on them. It checks authority, and logs what is
 * done. One thread at a time may call this, and every failure is a {@link Refusal}.
 */
public record MessageOperations(ClientConnection client) {
  private static final int PAGE_MESSAGES = 4096;
  private static final int PROGRESS_INTERVAL_MS = 250;

  /**
   * A page, which has fewer messages than the limit if they are long.
   *
   * @param after the last key of the page before, or empty
   */
  public MessagePage page(MessageSelection selection, String after, int limit, int maxBodyBytes) {
    return ((Listed)
            client.call(
                request -> new ListMessages(request, selection, after, limit, maxBodyBytes)))
        .page();
  }

  /**
   * Gives page after page, up to a limit of messages, while the visitor returns true. Later
   * arrivals are left out.
   */
  public <E extends Exception> void forEachPage(
      MessageSelection selection, long limit, int maxBodyBytes, PageVisitor<E> visitor) throws E {
    MessageSelection bounded = selection;
    String after = "";
    int wanted = PAGE_MESSAGES;
    for (long left = limit; left > 0; ) {
      MessagePage page = page(bounded, after, (int) Math.min(left, wanted), maxBodyBytes);
      if (!visitor.visit(page) || !page.more()) {
        return;
      }
      bounded = selection.upTo(page.upTo());
      after = page.messages().get(page.messages().size() - 1).key();
      left -= page.messages().size();
      // The queue manager sorts as many as are asked for, however few fit in the page.
      wanted = Math.min(PAGE_MESSAGES, page.messages().size() * 5 / 4 + 1);
    }
  }

  /** Takes a page, and says whether it wants the next. */
  public interface PageVisitor<E extends Exception> {
    boolean visit(MessagePage page) throws E;
  }

  /** All of the first selected message, or null if there is none. */
  public @Nullable Envelope read(MessageSelection selection) {
    return client.call(request -> new ReadMessage(request, selection)).message();
  }

  /** All of a message from a page of this selection, or null if it has gone since. */
  public @Nullable Envelope whole(MessageSelection selection, ListedMessage listed) {
    return listed.whole() ? listed.message() : read(selection.in(Set.of()).only(listed.key()));
  }

  /** Whether this process has the heap to hold a message so many times over. */
  public static boolean fitsHeap(long messageBytes, int copies) {
    return messageBytes * copies <= Runtime.getRuntime().maxMemory() / 3 * 2;
  }

  /** What {@link #apply} would do now. It changes nothing. */
  public ActionResult count(MessageAction action, MessageSelection selection, long limit) {
    return act(action, selection, limit, true);
  }

  /** Acts on up to a limit of the selected messages. Later arrivals are left. */
  public ActionResult apply(MessageAction action, MessageSelection selection, long limit) {
    return act(action, selection, limit, false);
  }

  /** The same, and meanwhile tells a listener, on this thread, how many it has taken. */
  public ActionResult apply(
      MessageAction action, MessageSelection selection, long limit, LongConsumer progress) {
    CompletableFuture<ActionResult> running =
        CompletableFuture.supplyAsync(() -> apply(action, selection, limit));
    try {
      while (running.copy().completeOnTimeout(null, PROGRESS_INTERVAL_MS, MILLISECONDS).join()
          == null) {
        long done = ((Acted) client.call(InquireProgress::new)).result().done();
        if (done > 0) {
          progress.accept(done);
        }
      }
      return running.join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof Refusal refusal ? refusal : failure;
    }
  }

  private ActionResult act(
      MessageAction action, MessageSelection selection, long limit, boolean countOnly) {
    return ((Acted)
            client.call(request -> new ActOnMessages(request, action, selection, limit, countOnly)))
        .result();
  }

  /** Sends a text message, and returns its id. */
  public String send(Address to, String text, Map<String, ?> properties, boolean persistent) {
    client.check(to, null);
    ClientSession session = client.openSession(AckMode.TRANSACTED);
    try {
      Descriptor descriptor =
          Descriptor.of(session.nextMessageId(), BodyType.TEXT, persistent, client.freshNowMs(), to)
              .from(client.settings().user());
      session.send(
          Envelope.encode(descriptor, properties, ByteBuffer.wrap(Utf8.encode(text))), null, true);
      session.commit();
      return descriptor.id().toString();
    } finally {
      session.close();
    }
  }
}
