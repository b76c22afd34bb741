package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's own files, from the jar. They hold nothing about the queue manager. */
final class Assets {
  private static final Pattern PATH = Pattern.compile("/[a-z-]+\\.([a-z]+)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  private Assets() {}

  static WebResponse find(String path) throws IOException {
    Matcher name = PATH.matcher(path.equals("/") ? "/index.html" : path);
    String type = name.matches() ? TYPES.get(name.group(1)) : null;
    try (InputStream file =
        type == null ? null : Assets.class.getResourceAsStream("console" + name.group())) {
      if (file == null) {
        throw new HttpError(HTTP_NOT_FOUND, "There is no such page.");
      }
      return WebResponse.of(type + "; charset=utf-8", file.readAllBytes());
    }
  }
}
