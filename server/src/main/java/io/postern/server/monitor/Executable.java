package io.postern.server.monitor;

import io.postern.activation.ProcessDefinition;
import io.postern.activation.StartException;
import io.postern.activation.Trigger;
import io.postern.server.text.NativeText;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The operating-system program of a process definition. No shell stands in between. */
public record Executable(ProcessDefinition process, ProgramUrl url) {
  /** The APPLTYPEs that name one. */
  public static final List<String> TYPES = List.of("DEF", "UNIX", "WINDOWS");

  /**
   * The variables with the passwords of whatever starts a program, or options that may hold one.
   */
  private static final Pattern SECRETS =
      Pattern.compile("POSTERN_(.*PASSWORD.*|OPTS|ARGS)", Pattern.CASE_INSENSITIVE);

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
    environment.keySet().removeIf(SECRETS.asMatchPredicate());
    environment.put("POSTERN_QUEUE", trigger.queue());
    environment.put("POSTERN_QMGR", trigger.manager());
    try {
      NativeText.checkEncodable("its APPLICID or ENVRDATA", String.join(" ", words));
      NativeText.checkEncodable("its USERDATA", process.userData());
      environment.put("POSTERN_URL", url.of(trigger));
      environment.put("POSTERN_USERDATA", process.userData());
    } catch (IOException | IllegalArgumentException | Refusal e) {
      throw new StartException("Process " + process.name() + " cannot start: " + e.getMessage(), e);
    }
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
