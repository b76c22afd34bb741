package io.postern.manager.mqsc;

/**
 * A command that could not be read.
 *
 * @param faultLine the line of the fault, which is later than {@code line} in a continued command
 * @param cause what is wrong; it quotes no value, since one could be a password
 */
public record SyntaxError(int line, int faultLine, String cause) implements Statement {

  @Override
  public String toString() {
    return "line " + faultLine + ": " + cause;
  }
}
