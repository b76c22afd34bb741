package io.postern.server;

import io.postern.server.ManagerOptions.Login;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.link.Link;
import io.postern.transport.link.Sockets;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A link on which a command runs MQSC, one script at a time. Every failure is a {@link Refusal}.
 * The thread that opens it owns it.
 */
final class AdminConnection implements AutoCloseable {
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int HEARTBEAT_MS = 10_000;

  /** One request is open at a time, so all can have one number. */
  private static final int REQUEST = 1;

  private final Sockets sockets = Sockets.portable("postern-admin");
  private final CompletableFuture<Refusal> lost = new CompletableFuture<>();
  private final Link link;
  private final String manager;
  private volatile CompletableFuture<Frame> answer = new CompletableFuture<>();

  /** What a script printed, apart from its last line, which has the counts. */
  record Output(String body, String counts, int failures) {}

  AdminConnection(Login login) {
    try {
      link = dial(login.url().hosts().iterator());
      Hello hello =
          new Hello(
              REQUEST,
              UUID.randomUUID(),
              login.user(),
              login.password(),
              "",
              "postern",
              HEARTBEAT_MS,
              0);
      manager = ask(hello, Welcome.class).manager();
      link.establish(HEARTBEAT_MS);
    } catch (RuntimeException e) {
      sockets.close();
      throw e;
    }
  }

  private Link dial(Iterator<InetSocketAddress> hosts) {
    while (true) {
      InetSocketAddress host = hosts.next();
      InetSocketAddress address = new InetSocketAddress(host.getHostString(), host.getPort());
      try {
        return sockets.connect(address, CONNECT_TIMEOUT_MS, opened -> new Answers()).join();
      } catch (CompletionException e) {
        if (!hosts.hasNext()) {
          throw e.getCause() instanceof Refusal refusal ? refusal : e;
        }
      }
    }
  }

  String manager() {
    return manager;
  }

  Output run(String script) {
    Transcript transcript = ask(new Administer(REQUEST, script), Transcript.class);
    String text = transcript.text();
    int lastLine = text.lastIndexOf('\n', text.length() - 2) + 1;
    return new Output(text.substring(0, lastLine), text.substring(lastLine), transcript.failures());
  }

  private <T extends Frame> T ask(Frame question, Class<T> expected) {
    answer = new CompletableFuture<>();
    link.write(question);
    link.flush();
    Object reply = CompletableFuture.anyOf(answer, lost).join();
    if (reply instanceof Refused refused) {
      throw refused.refusal();
    } else if (reply instanceof Refusal why) {
      throw why;
    }
    return expected.cast(reply);
  }

  @Override
  public void close() {
    sockets.close();
  }

  private final class Answers implements Link.Listener {
    @Override
    public void received(Frame frame) {
      if (frame instanceof Refused refused && refused.request() == Frame.NO_REQUEST) {
        lost.complete(refused.refusal());
      } else {
        answer.complete(frame);
      }
    }

    @Override
    public void closed(Refusal why) {
      lost.complete(why);
    }
  }
}
