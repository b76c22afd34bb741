package io.postern.transport.net;

import io.postern.transport.Reason;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A client's TLS and password settings, from the options of its URL.
 *
 * @param plainPassword whether a password may go to another machine without TLS
 */
public record TlsOptions(
    boolean tls, KeyStores stores, CipherSpec cipher, boolean verifyHost, boolean plainPassword) {
  /**
   * Reads the options.
   *
   * @param option gives an option's value, or an empty text if it is not set
   * @throws IllegalArgumentException naming the option that is wrong
   */
  public static TlsOptions of(Url url, UnaryOperator<String> option) {
    KeyStores stores =
        new KeyStores(
            option.apply("keyStore"),
            option.apply("keyStorePassword"),
            option.apply("trustStore"),
            option.apply("trustStorePassword"),
            option.apply("privateKey"));
    String cipher = option.apply("cipherSpec");
    boolean tls = url.scheme() == Url.Scheme.TLS;
    if (!tls && !(stores.equals(KeyStores.NONE) && cipher.isEmpty())) {
      throw new IllegalArgumentException(
          url + " has options for TLS, but is not encrypted. Write tls://, or remove them");
    }
    return new TlsOptions(
        tls,
        stores,
        cipher.isEmpty() ? CipherSpec.ANY : CipherSpec.parse(cipher),
        flag(option, "verifyHost", true),
        flag(option, "plainPassword", false));
  }

  private static boolean flag(UnaryOperator<String> option, String name, boolean fallback) {
    return switch (option.apply(name).toLowerCase(Locale.ROOT)) {
      case "" -> fallback;
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException("The option " + name + " is true or false");
    };
  }

  /**
   * The TLS client for a resolved address. It reads the stores each time, so that a reconnection
   * uses a renewed certificate.
   *
   * @return null for a plain transport
   * @throws io.postern.transport.Refusal if a store is unusable, or the password would cross the
   *     network in clear
   */
  public Tls.@Nullable TlsClient clientFor(InetSocketAddress address, String password) {
    if (tls) {
      return new Tls(stores).client(cipher, verifyHost);
    }
    boolean remote = !address.isUnresolved() && !address.getAddress().isLoopbackAddress();
    if (remote && !password.isEmpty() && !plainPassword) {
      throw Reason.NOT_AUTHORIZED.because(
          "The password would go to %s in clear. Use tls://, or set the option plainPassword=true"
              .formatted(address.getHostString()));
    }
    return null;
  }
}
