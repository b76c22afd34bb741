package io.postern.manager.definition;

import static io.netty.util.AsciiString.toLowerCase;

import java.util.List;
import java.util.Locale;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/**
 * Parts that the distinguished name of a certificate must have, as in {@code CN=app*,O=Bank}. Order
 * and letter case do not count, and a value may start or end with {@code *}.
 */
public record NamePattern(List<Rdn> parts) {
  private static final List<String> TYPES =
      List.of("CN", "OU", "O", "L", "ST", "C", "DC", "UID", "STREET");

  /**
   * Reads a pattern. An empty one matches every name.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static NamePattern parse(String text) {
    List<Rdn> parts = split(text);
    for (Rdn part : parts) {
      if (part.size() > 1 || !TYPES.contains(part.getType().toUpperCase(Locale.ROOT))) {
        throw new IllegalArgumentException(
            "'%s' cannot be matched; use %s".formatted(part, String.join(", ", TYPES)));
      }
    }
    return new NamePattern(parts);
  }

  private static List<Rdn> split(String name) {
    try {
      return new LdapName(name).getRdns();
    } catch (InvalidNameException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException(
          "'%.80s' is not a distinguished name such as 'CN=app,O=Bank'".formatted(name), e);
    }
  }

  public boolean matches(String name) {
    try {
      List<Rdn> actual = split(name);
      return parts.stream().allMatch(part -> actual.stream().anyMatch(one -> fits(part, one)));
    } catch (IllegalArgumentException unreadable) {
      return false;
    }
  }

  private static boolean fits(Rdn part, Rdn actual) {
    if (!part.getType().equalsIgnoreCase(actual.getType())
        || !(part.getValue() instanceof String pattern)
        || !(actual.getValue() instanceof String value)) {
      return false;
    }
    return Wildcards.match(
        pattern.length(),
        value.length(),
        at -> pattern.charAt(at) == '*' && (at == 0 || at == pattern.length() - 1),
        (at, of) -> toLowerCase(pattern.charAt(at)) == toLowerCase(value.charAt(of)));
  }

  /** Higher for a pattern that says more. The common name outweighs all other parts. */
  public int precision() {
    int precision = 0;
    for (Rdn part : parts) {
      int weight = part.getType().equalsIgnoreCase("CN") ? 1000 : 1;
      precision += weight * (part.getValue().toString().contains("*") ? 1 : 2);
    }
    return precision;
  }
}
