package io.postern.manager.definition;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One address in a CONNAME, written {@code host(port)} or {@code host}. */
public record ConnectionName(String host, int port) {
  private static final int DEFAULT_PORT = 1414;

  /** A colon belongs only to an IPv6 address, which has at least two. */
  private static final Pattern ADDRESS =
      Pattern.compile(
          "([\\w.-]+|[\\p{XDigit}]*:[\\p{XDigit}]*:[\\w:.%]*) *(?:\\( *(\\d{1,5}) *\\))?");

  /**
   * Reads a comma-separated list of alternatives. No host name is looked up.
   *
   * @throws IllegalArgumentException if one of them is malformed
   */
  public static List<ConnectionName> parse(String conname) {
    return parse(conname, DEFAULT_PORT);
  }

  static List<ConnectionName> parse(String conname, int defaultPort) {
    if (conname.isEmpty()) {
      return List.of();
    }
    List<ConnectionName> names = new ArrayList<>();
    for (String address : conname.split(",", -1)) {
      Matcher parts = ADDRESS.matcher(address.strip());
      if (!parts.matches()) {
        throw new IllegalArgumentException(
            "'" + address + "' is not an address; write host(port), as in 'localhost(1414)'");
      }
      int port = parts.group(2) == null ? defaultPort : Integer.parseInt(parts.group(2));
      if (port < 1 || port > 65_535) {
        throw new IllegalArgumentException("a port is from 1 to 65535, not " + port);
      }
      names.add(new ConnectionName(parts.group(1), port));
    }
    return List.copyOf(names);
  }

  @Override
  public String toString() {
    return host + "(" + port + ")";
  }
}
