package io.postern.manager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.manager.internal.ManagerInternals;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionLimitTest {
  private static final int LIMIT = 10_000;

  @Test
  void oneConnectionTooManyIsToldSoAndGetsInOnceAnotherHasLeft(@TempDir Path folder)
      throws Exception {
    try (QueueManager manager = QueueManager.builder().data(folder).listen(0).start();
        Sockets sockets = Sockets.portable("caller")) {
      // Transports within the JVM count alike, and take none of its file descriptors.
      List<Transport> others =
          Stream.generate(
                  () -> ManagerInternals.of(manager).loop().connect(transport -> new Answer()))
              .limit(LIMIT)
              .toList();
      InetSocketAddress address =
          new InetSocketAddress(InetAddress.getLoopbackAddress(), manager.port());

      Answer turnedAway = new Answer();
      sockets.connect(address, null, 60_000, transport -> turnedAway).get();
      assertThat(turnedAway.first.get())
          .isInstanceOfSatisfying(
              Refused.class,
              refused -> assertThat(refused.refusal()).hasMessageContainingAll("10000", "2025"));
      turnedAway.end.get();

      others.get(0).close();
      await().ignoreExceptions().until(() -> greet(sockets, address) instanceof Welcome);
    }
  }

  private static Frame greet(Sockets sockets, InetSocketAddress address) throws Exception {
    Answer answer = new Answer();
    Transport transport = sockets.connect(address, null, 60_000, opened -> answer).get();
    transport.write(new Hello(1, UUID.randomUUID(), "", "", "", "test", 60_000, 0));
    transport.flush();
    return answer.first.get();
  }

  private static final class Answer implements Transport.Listener {
    final CompletableFuture<Frame> first = new CompletableFuture<>();
    final CompletableFuture<Refusal> end = new CompletableFuture<>();

    @Override
    public void received(Frame frame) {
      first.complete(frame);
    }

    @Override
    public void closed(Refusal why) {
      first.completeExceptionally(why);
      end.complete(why);
    }
  }
}
