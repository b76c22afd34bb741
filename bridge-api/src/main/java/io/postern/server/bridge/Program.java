package io.postern.server.bridge;

/** A bridge program in Java. */
@FunctionalInterface
public interface Program {
  /** Reads the call's COMMAREA and changes it in place. Throwing is an abend. */
  void run(Call call) throws Exception;
}
