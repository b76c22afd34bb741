package io.postern.server.monitor;

import io.postern.activation.ProcessDefinition;
import io.postern.activation.StartException;
import io.postern.activation.Trigger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The operating-system program of a process definition. No shell stands in between. */
public record Executable(ProcessDefinition process) {
  /** The APPLTYPEs that name one. */
  public static final List<String> TYPES = List.of("DEF", "UNIX", "WINDOWS");

  /** What would let a program pass for the monitor or the queue manager that starts it. */
  private static final List<String> CREDENTIALS =
      List.of("POSTERN_PASSWORD", "POSTERN_KEY_STORE_PASSWORD");

  /** Its command line: APPLICID as one word, these arguments, and the words of ENVRDATA. */
  public ProcessBuilder command(Trigger trigger, String... arguments) throws StartException {
    if (!TYPES.contains(process.applicationType()) || process.applicationId().isBlank()) {
      throw new StartException(
          "Process %s names no program. Give it an APPLICID and APPLTYPE(DEF)"
              .formatted(process.name()));
    }
    List<String> words = new ArrayList<>(List.of(process.applicationId()));
    words.addAll(List.of(arguments));
    // An ampersand asks runmqtrm's shell not to wait. Programs run side by side here anyway.
    Arrays.stream(process.environmentData().replaceFirst("&\\s*$", "").split("\\s+"))
        .filter(word -> !word.isEmpty())
        .forEach(words::add);
    ProcessBuilder command = new ProcessBuilder(words).inheritIO();
    Map<String, String> environment = command.environment();
    environment.keySet().removeAll(CREDENTIALS);
    environment.put("POSTERN_QUEUE", trigger.queue());
    environment.put("POSTERN_QMGR", trigger.manager());
    environment.put("POSTERN_URL", trigger.url());
    environment.put("POSTERN_USERDATA", process.userData());
    return command.redirectInput(ProcessBuilder.Redirect.PIPE);
  }

  /** Starts a {@link #command}. */
  public Process start(ProcessBuilder command) throws StartException {
    try {
      return command.start();
    } catch (IOException e) {
      throw new StartException(
          "%s. The APPLICID of process %s must be the path of an executable, with no arguments"
              .formatted(e.getMessage(), process.name()),
          e);
    }
  }
}
