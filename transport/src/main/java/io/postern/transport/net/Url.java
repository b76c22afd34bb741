package io.postern.transport.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Where a queue manager is: {@code tcp://host:1414} or {@code tls://host:1414}, several such hosts
 * with commas between them, or {@code vm://QM1}, each with options as {@code ?key=value&key=value}.
 *
 * @param authority the hosts, or the name of the embedded queue manager
 */
public record Url(Scheme scheme, String authority, Map<String, String> options) {
  public static final int DEFAULT_PORT = 1414;

  private static final int MAX_HOSTS = 100;
  private static final Pattern URL = Pattern.compile("(\\w+)://([^?]+?)/?(?:\\?(.*))?");
  private static final Pattern HOST =
      Pattern.compile("(?:(\\w+)://)?(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

  /** How the queue manager is reached. */
  public enum Scheme {
    TCP,
    TLS,
    VM
  }

  /**
   * Reads a URL.
   *
   * @throws IllegalArgumentException naming what is wrong with it
   */
  public static Url parse(String text) {
    Matcher parts = URL.matcher(text.strip());
    if (!parts.matches()) {
      throw bad(text, "it is not of the form scheme://place");
    }
    Scheme scheme =
        Arrays.stream(Scheme.values())
            .filter(known -> known.name().equalsIgnoreCase(parts.group(1)))
            .findFirst()
            .orElseThrow(() -> bad(text, "the scheme '" + parts.group(1) + "' is unknown"));
    Url url =
        new Url(scheme, parts.group(2), options(parts.group(3) == null ? "" : parts.group(3)));
    if (scheme != Scheme.VM && url.hosts().size() > MAX_HOSTS) {
      throw bad(text, "it names more than " + MAX_HOSTS + " hosts");
    }
    return url;
  }

  /** Reads {@code key=value&key=value}. Only {@code %} escapes; a plus sign stands for itself. */
  public static Map<String, String> options(String query) {
    Map<String, String> options = new LinkedHashMap<>();
    for (String option : query.split("&", -1)) {
      int equals = option.indexOf('=');
      if (equals > 0) {
        String key = option.substring(0, equals);
        options.put(key, decode(key, option.substring(equals + 1)));
      } else if (!option.isEmpty()) {
        throw new IllegalArgumentException("The option '" + option + "' is not key=value");
      }
    }
    return Collections.unmodifiableMap(options);
  }

  /** The decoder's own message would quote the value, which may be a password. */
  private static String decode(String key, String value) {
    try {
      return URLDecoder.decode(value.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The option '" + key + "' has a % that begins no escape. Write it as %25");
    }
  }

  /** The hosts, in order and not yet resolved. */
  public List<InetSocketAddress> hosts() {
    return Arrays.stream(authority.split(",", -1)).map(this::host).toList();
  }

  private InetSocketAddress host(String text) {
    Matcher host = HOST.matcher(text.strip());
    if (!host.matches()) {
      throw bad(toString(), "a part of it is not host or host:port");
    }
    if (host.group(1) != null && !host.group(1).equalsIgnoreCase(scheme.name())) {
      throw bad(toString(), "its hosts have different schemes, and all must have the first");
    }
    int port = host.group(4) == null ? DEFAULT_PORT : Integer.parseInt(host.group(4));
    if (port < 1 || port > 0xffff) {
      throw bad(toString(), "the port " + port + " is not between 1 and 65535");
    }
    return InetSocketAddress.createUnresolved(
        host.group(2) != null ? host.group(2) : host.group(3), port);
  }

  private static IllegalArgumentException bad(String url, String cause) {
    String shown = url.replaceFirst("\\?.*", "").replaceFirst("//.*@", "//...@");
    return new IllegalArgumentException(
        "Bad URL '%s': %s. Write tcp://host:1414, tls://host:1414 or vm://QM1?data=DIR"
            .formatted(shown, cause));
  }

  /**
   * The whole URL, as {@link #parse} reads it. It is not for showing, since it may hold a password.
   */
  public String withOptions() {
    return options.entrySet().stream()
        .map(
            one ->
                one.getKey() + "=" + URLEncoder.encode(one.getValue(), UTF_8).replace("+", "%20"))
        .collect(Collectors.joining("&", this + "?", ""));
  }

  /** The URL without its options, which may hold a password. */
  @Override
  public String toString() {
    return scheme.name().toLowerCase(Locale.ROOT) + "://" + authority;
  }
}
