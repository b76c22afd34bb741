package io.postern.manager.replica;

import io.postern.transport.Printable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A replica's identity: the host and port at which clients and the other replicas reach it. */
public record ReplicaAddress(String host, int port) implements Comparable<ReplicaAddress> {
  private static final Pattern TEXT =
      Pattern.compile("(?:\\[([\\w:.%-]{1,253})]|([\\w.-]{1,253})):([0-9]{1,5})");

  /**
   * Reads {@code host:port}, or {@code [host]:port} for IPv6.
   *
   * @throws IllegalArgumentException with the cause
   */
  public static ReplicaAddress parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException(
          "'%s' is not a replica's address. Write HOST:PORT.".formatted(Printable.of(text)));
    }
    String host = parts.group(1) == null ? parts.group(2) : parts.group(1);
    if (host.equals("0.0.0.0") || host.equals("::")) {
      throw new IllegalArgumentException(
          "'%s' names no host. Give an address that the other replicas can reach.".formatted(text));
    }
    return new ReplicaAddress(host, port);
  }

  /**
   * Reads addresses that are separated by commas, and sorts them.
   *
   * @throws IllegalArgumentException with the cause
   */
  public static List<ReplicaAddress> parseList(String text) {
    Set<ReplicaAddress> addresses = new TreeSet<>();
    for (String item : text.split(",", -1)) {
      if (!addresses.add(parse(item))) {
        throw new IllegalArgumentException(
            "The replica %s is listed twice.".formatted(item.strip()));
      }
    }
    return List.copyOf(addresses);
  }

  /** The text that {@link #parseList} reads. */
  public static String join(Collection<ReplicaAddress> addresses) {
    return addresses.stream().map(ReplicaAddress::toString).collect(Collectors.joining(","));
  }

  @Override
  public int compareTo(ReplicaAddress other) {
    int byHost = host.compareTo(other.host);
    return byHost != 0 ? byHost : Integer.compare(port, other.port);
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
