package io.postern.server;

import io.postern.server.demo.DemoCommand;
import io.postern.server.text.NativeText;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.AutoComplete.GenerateCompletion;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.ScopeType;

/** The entry point of the executable. */
@Command(
    name = "postern",
    description = "A Jakarta Messaging provider over its own queue manager.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Postern.Version.class)
public final class Postern {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          StartCommand.class,
          StopCommand.class,
          MqscCommand.class,
          DumpCommand.class,
          TriggerMonitorCommand.class,
          BridgeCommand.class,
          StatusCommand.class,
          TopCommand.class,
          HandlesCommand.class,
          TraceCommand.class,
          PutCommand.class,
          GetCommand.class,
          BrowseCommand.class,
          ActionCommand.Move.class,
          ActionCommand.Replay.class,
          ActionCommand.Delete.class,
          ActionCommand.Purge.class,
          ExportCommand.class,
          ImportCommand.class,
          PerfCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          CheckCommand.class,
          ReplicaCommand.class,
          GenerateCompletion.class,
          HelpCommand.class);

  /**
   * Set here, not in a resource, so that a program with the jar on its class path keeps its own.
   */
  private static final Map<String, String> LOG_DEFAULTS =
      Map.of(
          "showDateTime", "true",
          "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
          "showThreadName", "false",
          "showShortLogName", "true",
          "log.net.openhft", "warn");

  private Postern() {}

  public static void main(String[] arguments) {
    NativeText.printUtf8InsteadOfAscii();
    LOG_DEFAULTS.forEach(
        (key, value) -> System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value));
    try {
      System.exit(run(arguments));
    } catch (Error fault) {
      // Left uncaught, it would end only this thread, and the others would keep the process alive.
      halt(fault);
    }
  }

  private static int run(String[] arguments) {
    try {
      for (int i = 0; i < arguments.length; i++) {
        NativeText.decoded("argument " + (i + 1), arguments[i]);
      }
    } catch (IllegalArgumentException damaged) {
      System.err.println("postern: " + damaged.getMessage());
      return CommandLine.ExitCode.USAGE;
    }
    return commandLineFor(arguments)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              command.getErr().println("postern: " + explain(error));
              return CommandLine.ExitCode.SOFTWARE;
            })
        .execute(arguments);
  }

  /**
   * Ends the process after a fault. It runs no shutdown hook, since an orderly stop needs memory
   * and threads that may be gone.
   */
  static void halt(Throwable fault) {
    try {
      System.err.println("postern: stopped by " + fault);
    } finally {
      Runtime.getRuntime().halt(CommandLine.ExitCode.SOFTWARE);
    }
  }

  /**
   * Parsing every command's options takes 0.1 s, so only the named command is loaded. Help and
   * completion need them all.
   */
  private static CommandLine commandLineFor(String[] arguments) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(command -> command.getName().startsWith(Postern.class.getPackageName()))
            .filter(command -> arguments.length > 0 && nameOf(command).equals(arguments[0]))
            .toList();
    CommandLine line = new CommandLine(new Postern());
    (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
    return line;
  }

  private static String nameOf(Class<?> command) {
    return Objects.requireNonNull(command.getAnnotation(Command.class)).name();
  }

  /** The JDK's file errors give only a path, and its coding errors only a length. */
  private static String explain(Exception error) {
    String message = Objects.requireNonNullElse(error.getMessage(), error.toString());
    if (error instanceof NoSuchFileException) {
      return message + " does not exist";
    } else if (error instanceof AccessDeniedException) {
      return message + " is not open to this user";
    } else if (error instanceof FileAlreadyExistsException) {
      return message + " is in the way";
    } else if (error instanceof CharacterCodingException) {
      return "the file is not UTF-8 text. Save it as UTF-8";
    }
    return message;
  }

  /** The version in the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Postern " + Postern.class.getPackage().getImplementationVersion()};
    }
  }
}
