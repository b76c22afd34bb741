package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;

import java.util.regex.Pattern;

/** Refuses plain HTTP from other machines, cross-origin requests and DNS rebinding. */
final class OriginCheck {
  /** Host names that DNS rebinding cannot redirect. */
  private static final Pattern FIXED_HOST =
      Pattern.compile(
          "(localhost|\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+])(:\\d{1,5})?",
          Pattern.CASE_INSENSITIVE);

  private OriginCheck() {}

  static void check(WebRequest request) {
    String host = request.header("Host");
    if (!request.secure() && !request.isLocal()) {
      throw refusal("Other machines need HTTPS. Start the queue manager with a key store.");
    }
    // Over TLS, the browser's certificate check already defeats DNS rebinding.
    if (!request.secure() && !FIXED_HOST.matcher(host).matches()) {
      throw refusal("Without HTTPS, the address must be localhost or an IP address.");
    }
    String origin = request.header("Origin");
    String ours = (request.secure() ? "https://" : "http://") + host;
    if (!origin.isEmpty() && !origin.equalsIgnoreCase(ours)) {
      throw refusal("A page of another origin may not use the console.");
    }
  }

  private static HttpError refusal(String why) {
    return new HttpError(HTTP_FORBIDDEN, why);
  }
}
