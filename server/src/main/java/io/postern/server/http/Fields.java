package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;

import java.util.Map;

/** The named values of a request, from its query or its body. One that it lacks reads as empty. */
final class Fields {
  private final Map<String, String> values;

  Fields(Map<String, String> values) {
    this.values = values;
  }

  String text(String name) {
    return values.getOrDefault(name, "");
  }

  boolean flag(String name) {
    return Boolean.parseBoolean(text(name));
  }

  long count(String name, long whenEmpty) {
    String digits = text(name);
    if (!digits.matches("[0-9]{0,18}")) {
      throw new HttpError(HTTP_BAD_REQUEST, "The %s must be a whole number.".formatted(name));
    }
    return digits.isEmpty() ? whenEmpty : Long.parseLong(digits);
  }
}
