package io.postern.manager.mqsc;

/** One command of a script, or the reason why it could not be read. */
public sealed interface Statement permits Command, SyntaxError {

  /** The line on which the command starts, counting from 1. */
  int line();
}
