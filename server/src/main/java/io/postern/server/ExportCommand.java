package io.postern.server;

import io.postern.server.messages.Exporter;
import io.postern.server.messages.Exporter.ExportResult;
import io.postern.server.messages.OperatorConnection;
import io.postern.store.FileTree;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Writes under another name first, so that a file with the given name is whole and on disk. */
@Command(name = "export", description = "Copy a queue's messages to a file, and leave them.")
final class ExportCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private MessageOptions options = new MessageOptions();
  @Mixin private Output output = new Output();

  @Parameters(index = "0", paramLabel = "QUEUE", description = "A queue's name.")
  private String queue = "";

  @Parameters(index = "1", paramLabel = "FILE", description = "A file that does not exist yet.")
  private Path file = Path.of("");

  @Override
  public Integer call() throws IOException {
    if (Files.exists(file)) {
      throw new FileAlreadyExistsException(file.toString());
    }
    Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder)) {
      throw new NoSuchFileException(folder.toString());
    }
    Path part = Files.createTempFile(folder, file.getFileName() + ".", ".part");
    part.toFile().deleteOnExit();
    ExportResult result;
    try (OperatorConnection connection = manager.connectWithoutAutoDefine();
        FileChannel channel = FileChannel.open(part, StandardOpenOption.WRITE);
        ProgressLine progress = new ProgressLine("messages")) {
      result =
          new Exporter(connection.messages(), options.on(queue, connection))
              .writeTo(
                  Channels.newOutputStream(channel),
                  options.count(),
                  done -> progress.reached(done, 0));
      channel.force(true);
    }
    FileTree.move(part, file);
    if (output.isJson()) {
      Output.json(result);
    } else {
      System.out.printf(
          "Exported %s to %s%n", Output.count(result.exported()), Output.plain(file.toString()));
      ActionCommand.printLeft(result.left());
    }
    return result.left().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
