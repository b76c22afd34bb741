package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.server.testing.Ports;
import io.postern.server.testing.Program;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A queue manager in a JVM whose heap something else has taken, as a plug-in could. */
class ExhaustedHeapIT {
  @TempDir Path folder;

  @Test
  void theProcessEndsWithStatusOne() {
    int port = Ports.reserve();
    String classes =
        Program.jar() + File.pathSeparator + Program.root().resolve("server/target/test-classes");
    ProcessBuilder command =
        Program.java(
            List.of(
                "-Xmx48m",
                "-cp",
                classes,
                Leak.class.getName(),
                "start",
                "--data",
                folder + "",
                "--port",
                port + ""));
    try (Program server = new Program(command)) {
      server.awaitOutput("is ready").input("go");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                call(port);
                return !server.handle().isAlive();
              });
      assertThat(server.awaitExit()).as(server.output()).isOne();
    }
  }

  /** Gives the queue manager work for which it needs memory. */
  private static void call(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(new byte[64]);
    } catch (IOException ended) {
      // The caller looks at the process next.
    }
  }

  /** Runs a command, and takes the whole heap for good once there is input. */
  static final class Leak {
    private static volatile Object[] kept;

    public static void main(String[] arguments) {
      new Thread(Leak::fill).start();
      Postern.main(arguments);
    }

    private static void fill() {
      try {
        System.in.read();
      } catch (IOException e) {
        return;
      }
      for (int length = 1 << 20; ; ) {
        try {
          Object[] more = new Object[length];
          more[0] = kept;
          kept = more;
        } catch (OutOfMemoryError full) {
          length = Math.max(1, length / 2);
        }
      }
    }
  }
}
