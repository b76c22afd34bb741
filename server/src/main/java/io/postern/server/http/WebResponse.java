package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.util.HashMap;
import java.util.Map;

/** One HTTP response. Each carries the headers that keep a browser from misusing it. */
record WebResponse(int status, Map<String, String> headers, byte[] body) {
  private static final Gson GSON = new Gson();

  /** With Trusted Types required and no policy, the browser refuses to parse strings as markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
          + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private static final Map<String, String> ALWAYS =
      Map.of(
          "Content-Security-Policy", POLICY,
          "X-Frame-Options", "DENY",
          "X-Content-Type-Options", "nosniff",
          "Cross-Origin-Resource-Policy", "same-origin",
          "Referrer-Policy", "same-origin",
          "Cache-Control", "no-store");

  static WebResponse of(String type, byte[] body) {
    return new WebResponse(HTTP_OK, ALWAYS, body).with("Content-Type", type);
  }

  static WebResponse json(Object value) {
    return of("application/json", GSON.toJson(value).getBytes(UTF_8));
  }

  static WebResponse error(int status, String message) {
    return json(Map.of("error", message)).withStatus(status);
  }

  WebResponse withStatus(int other) {
    return new WebResponse(other, headers, body);
  }

  WebResponse with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new WebResponse(status, more, body);
  }
}
