package io.postern.server.testing;

import java.nio.file.Path;

/** A file system of a given size, mounted over a folder. That takes Linux and its root user. */
public final class SmallDisk implements AutoCloseable {
  private final Path folder;
  private boolean mounted;

  public SmallDisk(Path folder) {
    this.folder = folder;
  }

  /** Mounts it, or returns false where mounting is not possible or not permitted. */
  public boolean mount(int megabytes) {
    if (!System.getProperty("os.name").equals("Linux")) {
      return false;
    }
    String size = "size=" + megabytes + "m";
    try (Program mount = run("mount", "-t", "tmpfs", "-o", size, "tmpfs", folder.toString())) {
      mounted = mount.awaitExit() == 0;
      if (!mount.output().matches("(?si).*(permission denied|superuser|root).*")) {
        mount.awaitSuccess();
      }
      return mounted;
    }
  }

  private static Program run(String... command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("LC_ALL", "C");
    return new Program(builder);
  }

  @Override
  public void close() {
    if (mounted) {
      try (Program umount = run("umount", "--lazy", folder.toString())) {
        umount.awaitSuccess();
      }
    }
  }
}
