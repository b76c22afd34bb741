package io.postern.manager.mqsc;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads all the commands of a script at once. */
public final class Statements {
  private Statements() {}

  public static List<Statement> of(String text) {
    return Stream.generate(new Script(text)::next).takeWhile(Objects::nonNull).toList();
  }
}
