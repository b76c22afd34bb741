package io.postern.server.bridge;

/** A way to reach programs by name. Several threads may call it at once. */
@FunctionalInterface
public interface ProgramLink {
  /**
   * Runs a call's program, and leaves the result in its COMMAREA. The thread is interrupted if that
   * takes too long.
   *
   * @return false if this link has no such program
   * @throws Exception if the program abends; an {@link Abend} gives the code
   */
  boolean link(Call call) throws Exception;
}
