package io.postern.server.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.Proxy;
import io.postern.transport.frame.FrameType;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A message whose sender cannot know whether it arrived, because the link lost a frame. */
class DoubtTest {
  private static final String TARGET = "queue://B/IN";

  @TempDir private Path folder;
  private Node a;
  private Node b;
  private Proxy link;

  @BeforeEach
  void link() throws Exception {
    a = new Node("A", folder);
    b = new Node("B", folder);
    link = new Proxy();
    link.forwardTo(b.port);
    a.linkTo(b, link.port());
    b.mqsc("DEFINE QLOCAL(IN)");
  }

  @AfterEach
  void close() throws IOException {
    List.of(a, b).forEach(Node::close);
    link.close();
  }

  private void sendAndLose(FrameType lost) {
    link.observe(
        frame -> {
          if (frame.type() == lost) {
            link.down();
          }
        });
    a.send(TARGET, "doubtful");
    a.awaitDisplay("CHSTATUS(A.B)", "STATUS(RETRYING)", "INDOUBT(YES)");
    link.observe(frame -> {});
  }

  private void expectOnceAndCarryOn() throws JMSException {
    a.send(TARGET, "next");
    b.expect("IN", "doubtful", "next");
    a.awaitDisplay("QSTATUS(B)", "CURDEPTH(0)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRANSFER", "CONFIRM"})
  void doubtClearsByItselfAfterBothEndsRestart(FrameType lost) throws Exception {
    sendAndLose(lost);
    a.restartOn(a.data());
    b.restartOn(b.data());
    link.up();
    expectOnceAndCarryOn();
  }

  @ParameterizedTest
  @CsvSource({"TRANSFER, BACKOUT, 1", "CONFIRM, COMMIT, 0"})
  void anOperatorCanResolveItWithoutThePartner(FrameType lost, String action, int depth)
      throws JMSException {
    sendAndLose(lost);
    assertThatThrownBy(() -> a.mqsc("RESET CHANNEL(A.B)")).hasMessageContaining("in doubt");
    a.mqsc("RESOLVE CHANNEL(A.B) ACTION(" + action + ")");
    assertThat(a.mqsc("DISPLAY CHSTATUS(A.B)", "DISPLAY QSTATUS(B)"))
        .contains("INDOUBT(NO)", "CURDEPTH(" + depth + ")");
    link.up();
    expectOnceAndCarryOn();
  }

  @Test
  void doubtWithAPartnerThatWasCreatedAnewShowsBothStatesAndTheRepair() throws Exception {
    sendAndLose(FrameType.CONFIRM);
    b.restartOn(folder.resolve("new-B"));
    b.mqsc("DEFINE QLOCAL(IN)", "DEFINE CHANNEL(A.B) CHLTYPE(RCVR)");
    link.up();
    a.awaitDisplay(
        "CHSTATUS(A.B)",
        "Messages 1 to 1 are in doubt with incarnation",
        "B is now incarnation",
        "RESOLVE CHANNEL(A.B) ACTION(BACKOUT)");
    b.expect("IN");
    a.mqsc("RESOLVE CHANNEL(A.B) ACTION(BACKOUT)");
    expectOnceAndCarryOn();
  }
}
