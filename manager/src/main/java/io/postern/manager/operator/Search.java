package io.postern.manager.operator;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.manager.queue.MessageFilter;
import io.postern.transport.Reason;
import io.postern.transport.Utf8;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Envelope;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The conditions of a selection that need a message's content. Any thread may test them. */
final class Search {
  private static final int MAX_TEXT_LENGTH = 4096;
  private static final int MAX_SELECTOR_LENGTH = 65_536;

  private final MessageFilter filter;
  private final byte[] text;

  /** Refuses a selector that is not valid. */
  Search(MessageSelection selection) {
    if (selection.search().length() > MAX_TEXT_LENGTH
        || selection.selector().length() > MAX_SELECTOR_LENGTH) {
      throw Reason.SELECTOR_SYNTAX_ERROR.because(
          "A selector may have %s characters, and a text to search for %s"
              .formatted(MAX_SELECTOR_LENGTH, MAX_TEXT_LENGTH));
    }
    filter = MessageFilter.parse(selection.selector());
    text = Utf8.encode(selection.search());
  }

  boolean acceptsAll() {
    return text.length == 0 && filter.equals(MessageFilter.ALL);
  }

  boolean accepts(Envelope message) {
    return filter.accepts(message) && (text.length == 0 || containsText(message.body()));
  }

  private boolean containsText(@Nullable ByteBuffer body) {
    return body != null
        && ByteBufUtil.indexOf(Unpooled.wrappedBuffer(text), Unpooled.wrappedBuffer(body)) >= 0;
  }
}
