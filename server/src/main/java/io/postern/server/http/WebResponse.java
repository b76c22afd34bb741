package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;

/**
 * One HTTP response. Each carries the headers that keep a browser from misusing it.
 *
 * @param length that of the body, or {@link #STREAMED}
 */
record WebResponse(int status, Map<String, String> headers, int length, Body body) {
  /** The body is made as it is sent. This is how the JDK's server is told to use chunks. */
  static final int STREAMED = 0;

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

  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  interface Download {
    /** Returns the outcome. */
    Object writeTo(OutputStream out) throws IOException;
  }

  static WebResponse of(String type, byte[] body) {
    return new WebResponse(HTTP_OK, ALWAYS, body.length, out -> out.write(body))
        .with("Content-Type", type);
  }

  /**
   * A file that is sent as it is made. Its status has gone by the time that its outcome is known,
   * so that follows the file: as JSON, and then the length of the JSON in four bytes.
   */
  static WebResponse download(Download file) {
    Body body =
        out -> {
          byte[] outcome = GSON.toJson(file.writeTo(out)).getBytes(UTF_8);
          out.write(outcome);
          new DataOutputStream(out).writeInt(outcome.length);
        };
    return new WebResponse(HTTP_OK, ALWAYS, STREAMED, body)
        .with("Content-Type", "application/octet-stream");
  }

  static WebResponse json(Object value) {
    return of("application/json", GSON.toJson(value).getBytes(UTF_8));
  }

  static WebResponse error(int status, String message) {
    return json(Map.of("error", message)).withStatus(status);
  }

  WebResponse withStatus(int other) {
    return new WebResponse(other, headers, length, body);
  }

  WebResponse with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new WebResponse(status, more, length, body);
  }
}
