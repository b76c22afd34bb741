package io.postern.server;

import io.postern.manager.DataFolder;
import io.postern.server.ManagerOptions.LoginOptions;
import io.postern.store.ChronicleJournal;
import io.postern.transport.Plural;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.TlsOptions;
import io.postern.transport.net.Transport;
import io.postern.transport.net.Url;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Asks one process to stop, and waits until it has. It uses no client, since that would follow a
 * replica's directions to the leader.
 */
@Command(name = "stop", description = "Stop a queue manager or one replica, and wait for that.")
final class StopCommand implements Callable<Integer> {
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int POLL_MS = 50;

  @Mixin private ManagerOptions manager = new ManagerOptions();

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long to wait. Default: ${DEFAULT-VALUE}.")
  private int timeoutSeconds = 120;

  private long deadlineNs;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (timeoutSeconds < 1) {
      throw new IllegalArgumentException("--timeout is at least 1");
    }
    LoginOptions login = manager.login();
    if (login.url().hosts().size() != 1) {
      throw new IllegalArgumentException("--url names several hosts. Name the one to stop");
    }
    Optional<DataFolder> folder = manager.localFolder();
    InetSocketAddress address =
        HostList.addressesOf(login.url().hosts().get(0)).stream()
            .filter(StopCommand::isListening)
            .findFirst()
            .orElseThrow(
                () ->
                    folder.isPresent()
                        ? manager.notRunning("")
                        : Reason.Q_MGR_NOT_AVAILABLE.because("Nothing listens at " + login.url()));
    // A replica unlocks its folder before it closes its port, and a lone queue manager after.
    String holder = holderOf(folder);

    deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
    ask(login, address);
    while (isListening(address)) {
      pause();
    }
    while (!holder.isEmpty() && holder.equals(holderOf(folder))) {
      pause();
    }
    System.out.println("The queue manager at " + login.url() + " has stopped");
    return ExitCode.OK;
  }

  private static String holderOf(Optional<DataFolder> folder) throws IOException {
    return folder.isPresent() ? ChronicleJournal.holderOf(folder.get().journal()) : "";
  }

  private void ask(LoginOptions login, InetSocketAddress address) {
    Url url = login.url();
    TlsOptions tls = TlsOptions.of(url, name -> url.options().getOrDefault(name, ""));
    Answer answer = new Answer();
    try (Sockets sockets = Sockets.portable("postern-stop")) {
      Transport transport =
          sockets.connectBlocking(
              address, tls.clientFor(address, login.password()), CONNECT_TIMEOUT_MS, answer);
      transport.write(
          new Hello(
              Frame.VERSION,
              UUID.randomUUID(),
              login.user(),
              login.password(),
              Hello.STOP,
              "postern",
              CONNECT_TIMEOUT_MS,
              0));
      transport.flush();
      Optional<Refusal> refusal =
          answer
              .refusal
              .completeOnTimeout(Optional.of(late("answered")), timeoutSeconds, TimeUnit.SECONDS)
              .join();
      if (refusal.isPresent()) {
        throw refusal.get();
      }
    }
  }

  private static boolean isListening(InetSocketAddress address) {
    try (Socket socket = new Socket()) {
      socket.connect(address, CONNECT_TIMEOUT_MS);
      return true;
    } catch (IOException e) {
      // Silence is no proof of a stop.
      return e instanceof SocketTimeoutException;
    }
  }

  private void pause() throws InterruptedException {
    if (System.nanoTime() - deadlineNs > 0) {
      throw late("stopped");
    }
    Thread.sleep(POLL_MS);
  }

  private Refusal late(String what) {
    return Reason.Q_MGR_NOT_AVAILABLE.because(
        "The queue manager has not %s within %s. See its log"
            .formatted(what, Plural.of(timeoutSeconds, "second")));
  }

  /** Waits for the first frame that settles the request. */
  private static final class Answer implements Transport.Listener {
    final CompletableFuture<Optional<Refusal>> refusal = new CompletableFuture<>();

    @Override
    public void received(Frame frame) {
      if (frame instanceof Done) {
        refusal.complete(Optional.empty());
      } else if (frame instanceof Refused refused) {
        // A release from before this command takes the request for a client's channel name.
        refusal.complete(
            Optional.of(
                refused.reason() == Reason.UNKNOWN_CHANNEL_NAME
                    ? Reason.UNKNOWN_CHANNEL_NAME.because(
                        "This queue manager's release has no stop command. Send it SIGTERM")
                    : refused.refusal()));
      }
    }

    @Override
    public void closed(Refusal why) {
      refusal.complete(Optional.of(why));
    }
  }
}
