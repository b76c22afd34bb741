package io.postern.server.bridge;

import io.postern.activation.StartException;
import io.postern.activation.Trigger;
import io.postern.server.monitor.Executable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the COMMAREA to an executable's standard input, and overwrites it with the output. */
record ExecutableProgram(Executable executable, Trigger trigger) implements Program {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutableProgram.class);

  @Override
  public void run(Call call)
      throws StartException, Abend, InterruptedException, ExecutionException {
    byte[] commarea = call.commarea().array();
    ProcessBuilder command =
        executable.command(trigger).redirectOutput(ProcessBuilder.Redirect.PIPE);
    command.environment().put("POSTERN_CHARSET", call.charset().name());
    command.environment().put("POSTERN_COMMAREA_LENGTH", Integer.toString(commarea.length));
    Process process = executable.start(command);
    try {
      // Pipe I/O cannot be interrupted, so other threads do it while this thread waits.
      byte[] input = commarea.clone();
      ProgramRunner.THREADS.execute(() -> feed(process, input));
      byte[] output = ProgramRunner.THREADS.submit(() -> drain(process, commarea.length + 1)).get();
      if (output.length > commarea.length) {
        throw new Abend(
            "OVFL",
            "it wrote more than the %s bytes of its COMMAREA. Look for a final newline"
                .formatted(commarea.length));
      }
      int status = process.waitFor();
      if (status != 0) {
        throw new Abend(
            String.format(Locale.ROOT, "E%03d", status & 0xff), "it ended with status " + status);
      }
      System.arraycopy(output, 0, commarea, 0, output.length);
    } finally {
      if (process.isAlive()) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  private static void feed(Process process, byte[] input) {
    try (OutputStream out = process.getOutputStream()) {
      out.write(input);
    } catch (IOException e) {
      LOG.debug("Pid {} did not read all of its COMMAREA", process.pid(), e);
    }
  }

  private static byte[] drain(Process process, int most) throws IOException {
    try (InputStream in = process.getInputStream()) {
      return in.readNBytes(most);
    }
  }
}
