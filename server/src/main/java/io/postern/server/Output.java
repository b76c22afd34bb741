package io.postern.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.Console;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command prints: tables for people, or JSON for scripts. */
final class Output {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  /** UTF-8 cannot hold half of a surrogate pair, but a JSON escape can. */
  private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

  private static final Pattern NUMBER = Pattern.compile("[\\d,.]*");

  @Option(names = "--json", description = "Print JSON, one value to a line.")
  private boolean json;

  /** Made on first use, since most commands print none. */
  private static final class Json {
    static final Gson GSON =
        new GsonBuilder().disableHtmlEscaping().serializeSpecialFloatingPointValues().create();
  }

  boolean isJson() {
    return json;
  }

  /** The console, unless input or output is redirected. */
  @SuppressWarnings("SystemConsoleNull") // With this provider it is null on JDK 22 to 24 too.
  static @Nullable Console terminal() {
    System.setProperty("jdk.console", "java.base");
    return System.console();
  }

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Prints a value as one line of UTF-8, whatever the locale. */
  static void json(Object value) {
    String line =
        LONE_SURROGATE
            .matcher(Json.GSON.toJson(value))
            .replaceAll(half -> "\\\\u" + Integer.toHexString(half.group().charAt(0)));
    System.out.writeBytes((line + "\n").getBytes(UTF_8));
  }

  static String compact(Object value) {
    return value instanceof String text ? text : Json.GSON.toJson(value);
  }

  /** Text from a message or a name, on one line, with nothing in it that a terminal would obey. */
  static String plain(String text) {
    return UNPRINTABLE.matcher(text).replaceAll(" ");
  }

  /** A blank line and a table, or nothing if there is no item. */
  static <T> String section(List<String> headings, List<T> items, Function<T, List<?>> cells) {
    return items.isEmpty() ? "" : System.lineSeparator() + table(headings, items, cells);
  }

  /** Lines up a row for each item under headings, with columns of numbers to the right. */
  static <T> String table(List<String> headings, List<T> items, Function<T, List<?>> cells) {
    List<List<String>> rows =
        items.stream().map(item -> cells.apply(item).stream().map(Output::cell).toList()).toList();
    List<List<String>> all = new ArrayList<>(List.of(headings));
    all.addAll(rows);
    StringBuilder format = new StringBuilder();
    for (int column = 0; column < headings.size(); column++) {
      int at = column;
      int width = all.stream().mapToInt(row -> row.get(at).length()).max().orElseThrow();
      boolean numeric = rows.stream().allMatch(row -> NUMBER.matcher(row.get(at)).matches());
      format.append(numeric ? "%" : "%-").append(width).append("s  ");
    }
    StringBuilder table = new StringBuilder();
    for (List<String> row : all) {
      table.append(plain(String.format(format.toString(), row.toArray())).stripTrailing());
      table.append(System.lineSeparator());
    }
    return table.toString();
  }

  private static String cell(Object value) {
    return value instanceof Number number ? count(number.longValue()) : value.toString();
  }

  /** Throws unless all that was printed has left the process. */
  static void checkWritten() throws IOException {
    if (System.out.checkError()) {
      throw new IOException("the output could not be written in full");
    }
  }
}
