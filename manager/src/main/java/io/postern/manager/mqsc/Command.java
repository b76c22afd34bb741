package io.postern.manager.mqsc;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A well-formed command. Whether its verb, object and parameters go together is for whoever runs it
 * to decide.
 *
 * @param object the object keyword in upper case and in full, such as QLOCAL, CHSTATUS or AUTHREC.
 *     HELP has none, and its words are its parameters.
 * @param name what is in parentheses after that keyword, or null if there are none
 * @param parameters in the order written, without WHERE
 */
public record Command(
    int line,
    Verb verb,
    String object,
    @Nullable String name,
    List<Parameter> parameters,
    @Nullable WhereClause where)
    implements Statement {

  public Command {
    parameters = List.copyOf(parameters);
  }

  /** The parameter with this upper-case keyword, if it was given. */
  public @Nullable Parameter parameter(String keyword) {
    return parameters.stream().filter(p -> p.keyword().equals(keyword)).findFirst().orElse(null);
  }
}
