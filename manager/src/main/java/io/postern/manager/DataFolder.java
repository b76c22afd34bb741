package io.postern.manager;

import io.postern.manager.security.TokenLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A queue manager's folder: its journal and, while it listens, how its owner can reach it.
 *
 * @param path absolute, so that two spellings of one folder are equal
 */
public record DataFolder(Path path) {
  public DataFolder {
    path = path.toAbsolutePath().normalize();
  }

  /** Where a queue manager keeps its data unless it is told otherwise. */
  public static DataFolder defaultFor(String name) {
    return new DataFolder(Path.of("postern-data", name));
  }

  /** How to reach a running queue manager, and the token that lets its owner administer it. */
  public record Access(String url, String token) {
    @Override
    public String toString() {
      return url;
    }
  }

  public Path journal() {
    return path.resolve("journal");
  }

  /** Exists only in a replica's data folder, and holds all its data. */
  public Path replica() {
    return path.resolve("replica");
  }

  /** A replica's copy of the journal. It is whole only while the replica runs. */
  public Path replicaJournal() {
    return replica().resolve("journal");
  }

  /** Where a running replica describes its group, since only a leader takes commands. */
  public Path replicaStatus() {
    return replica().resolve("status");
  }

  /**
   * Creates the folder, readable only by its owner. If it holds unrelated files, only the part that
   * holds the data is restricted.
   */
  void secure(Path data) throws IOException {
    Files.createDirectories(data);
    if (Files.getFileAttributeView(path, PosixFileAttributeView.class) != null) {
      try (Stream<Path> entries = Files.list(path)) {
        boolean ours =
            entries.allMatch(
                List.of(data, accessFile(), urlFile(), TokenLock.fileIn(path))::contains);
        for (Path own : ours ? List.of(path, data) : List.of(data)) {
          // A mounted volume may belong to somebody else, who has then decided who reads it.
          if (own.equals(data) || Files.getOwner(own).equals(Files.getOwner(data))) {
            Files.setPosixFilePermissions(own, PosixFilePermissions.fromString("rwx------"));
          }
        }
      }
    }
  }

  /**
   * The URL and token of the queue manager that listens here. Those of a killed one don't count.
   */
  public Optional<Access> access() throws IOException {
    try {
      String[] parts = Files.readString(accessFile()).strip().split("\\s+", 2);
      return parts.length == 2 && !TokenLock.isAbandoned(path)
          ? Optional.of(new Access(parts[0], parts[1]))
          : Optional.empty();
    } catch (NoSuchFileException notListening) {
      return Optional.empty();
    }
  }

  /** Where clients without the token reach the queue manager that last listened here. */
  public Optional<String> clientUrl() throws IOException {
    try {
      return Optional.of(Files.readString(urlFile()).strip());
    } catch (NoSuchFileException notListening) {
      return Optional.empty();
    }
  }

  void publish(Access access, String clientUrl) throws IOException {
    replace(urlFile(), clientUrl + "\n");
    replace(accessFile(), access.url() + "\n" + access.token() + "\n");
  }

  /** The JDK makes a temporary file so that only its owner can read it, from the start. */
  private void replace(Path file, String text) throws IOException {
    Path draft = Files.createTempFile(path, "admin", ".draft");
    Files.writeString(draft, text);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  void withdraw() throws IOException {
    Files.deleteIfExists(accessFile());
    Files.deleteIfExists(urlFile());
    Files.deleteIfExists(TokenLock.fileIn(path));
  }

  private Path urlFile() {
    return path.resolve("client.url");
  }

  private Path accessFile() {
    return path.resolve("admin.token");
  }
}
