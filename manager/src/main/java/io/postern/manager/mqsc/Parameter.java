package io.postern.manager.mqsc;

import io.postern.manager.definition.Attribute;
import java.util.List;
import java.util.Set;

/**
 * A keyword of a command, with what follows it in parentheses.
 *
 * @param keyword in upper case, with a synonym such as TARGQ replaced
 * @param values folded unless they were quoted; none for a bare keyword, and one empty string for
 *     empty parentheses
 */
public record Parameter(String keyword, List<String> values) {
  private static final Set<String> FOREIGN_SECRETS = Set.of("INITKEY", "KEYRPWD", "SSLCRYP");

  public Parameter {
    values = List.copyOf(values);
  }

  /** Whether it has no parentheses, like REPLACE, a flag, or an attribute to display. */
  public boolean isBare() {
    return values.isEmpty();
  }

  /** The value, or a list's values with commas between them. */
  public String value() {
    return String.join(",", values);
  }

  /** Shows the parameter, with a secret masked. */
  @Override
  public String toString() {
    Attribute<?> attribute = Attribute.named(keyword);
    boolean secret = attribute == null ? FOREIGN_SECRETS.contains(keyword) : attribute.isSecret();
    return isBare() ? keyword : keyword + "(" + (secret ? "********" : value()) + ")";
  }
}
