package io.postern.server.distributed;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.Proxy;
import io.postern.transport.frame.FrameType;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the receiving end of a channel counts, and what it holds. */
class ReceiverTest {
  private static final String TARGET = "queue://B/IN";

  @TempDir private Path folder;

  @Test
  void countsNeverFallWhenASenderLeavesOrIsReset() throws Exception {
    try (Node a = new Node("A", folder);
        Node b = new Node("B", folder)) {
      a.linkTo(b);
      b.mqsc("DEFINE QLOCAL(IN)");
      a.send(TARGET, "one", "two");
      a.awaitDisplay("QSTATUS(B)", "CURDEPTH(0)");
      a.mqsc("STOP CHANNEL(A.B)", "RESET CHANNEL(A.B)");
      b.awaitDisplay("CHSTATUS(A.B)", "STATUS(INACTIVE)");
      assertThat(moved(a)).isEqualTo(2);
      assertThat(moved(b)).isEqualTo(2);

      a.mqsc("START CHANNEL(A.B)");
      a.send(TARGET, "three");
      b.expect("IN", "one", "two", "three");
      assertThat(moved(b)).isEqualTo(3);
    }
  }

  private static long moved(Node node) {
    return node.status().channels().get(0).channel().messages();
  }

  @Test
  void whatAPausedReceiverHasNoMemoryForComesAgainInOrder() throws Exception {
    String[] texts =
        IntStream.range(0, 50).mapToObj(n -> n + " ".repeat(100_000)).toArray(String[]::new);
    AtomicInteger transfers = new AtomicInteger();
    try (Node a = new Node("A", folder);
        Node b = new Node("B", folder, 32 << 20);
        Proxy link = new Proxy()) {
      link.forwardTo(b.port);
      link.observe(frame -> transfers.addAndGet(frame.type() == FrameType.TRANSFER ? 1 : 0));
      a.linkTo(b, link.port());
      b.mqsc(
          "DEFINE QLOCAL(IN) PUT(DISABLED)",
          "ALTER CHANNEL(A.B) CHLTYPE(RCVR) MRRTY(99999) MRTMR(20)");
      a.send(TARGET, texts);
      Node.patiently().until(() -> transfers.get() == texts.length);
      b.mqsc("ALTER QLOCAL(IN) PUT(ENABLED)");

      b.expect("IN", texts);
      assertThat(transfers).as("some were sent twice").hasValueGreaterThan(texts.length);
    }
  }
}
