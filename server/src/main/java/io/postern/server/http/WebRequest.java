package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_ENTITY_TOO_LARGE;
import static java.net.HttpURLConnection.HTTP_UNSUPPORTED_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.google.gson.reflect.TypeToken;
import com.sun.net.httpserver.Headers;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request. Whatever it lacks reads as empty.
 *
 * @param secure whether it came over TLS
 */
record WebRequest(
    String method, URI uri, Headers headers, InputStream body, InetAddress peer, boolean secure) {
  private static final Gson GSON = new Gson();
  private static final TypeToken<Map<String, @Nullable String>> FIELDS = new TypeToken<>() {};

  String header(String name) {
    return Objects.requireNonNullElse(headers.getFirst(name), "");
  }

  boolean isLocal() {
    return peer.isLoopbackAddress();
  }

  Fields query() {
    Map<String, String> values = new HashMap<>();
    for (String pair : Objects.requireNonNullElse(uri.getRawQuery(), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      values.putIfAbsent(parts[0], parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
    }
    return new Fields(values);
  }

  /** Reads the body, a JSON object of strings. No form on another site can send that type. */
  Fields fields(int maxBytes) throws IOException {
    if (!header("Content-Type").startsWith("application/json")) {
      throw new HttpError(HTTP_UNSUPPORTED_TYPE, "The body must be application/json.");
    }
    byte[] json = body.readNBytes(maxBytes + 1);
    if (json.length > maxBytes) {
      throw new HttpError(
          HTTP_ENTITY_TOO_LARGE, "The request is over the limit of " + maxBytes + " bytes.");
    }
    try {
      Map<String, @Nullable String> read = GSON.fromJson(new String(json, UTF_8), FIELDS);
      Map<String, String> fields = new HashMap<>();
      if (read != null) {
        read.forEach((name, value) -> fields.put(name, Objects.requireNonNullElse(value, "")));
      }
      return new Fields(fields);
    } catch (JsonParseException e) {
      throw new HttpError(HTTP_BAD_REQUEST, "The body must be a JSON object of strings.");
    }
  }

  @Override
  public String toString() {
    return method + " " + uri.getRawPath();
  }
}
