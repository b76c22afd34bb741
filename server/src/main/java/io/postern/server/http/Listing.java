package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * How the rows of one of the console's tables are filtered, sorted and paged.
 *
 * @param words the text of a row that a filter searches
 * @param usualOrder applies when no column is chosen, and among a column's equal values
 * @param columns the orders that may be chosen, by name
 */
record Listing<T>(
    Function<T, String> words, Comparator<T> usualOrder, Map<String, Comparator<T>> columns) {
  static final int ROWS_PER_PAGE = 50;

  /**
   * Some of the rows that match a filter.
   *
   * @param offset how many come before them
   * @param limit how many a full page has
   */
  record Page<T>(List<T> rows, int offset, int limit, int total) {}

  Listing(Function<T, String> words, Comparator<T> usualOrder) {
    this(words, usualOrder, Map.of());
  }

  <V extends Comparable<V>> Listing<T> column(String name, Function<T, V> value) {
    Map<String, Comparator<T>> more = new HashMap<>(columns);
    more.put(name, Comparator.comparing(value));
    return new Listing<>(words, usualOrder, more);
  }

  /**
   * Reads the parameters filter, offset and order, which is a column's name, after a minus if it
   * descends. An offset past the end gives the last page, since rows go while a page is open.
   */
  Page<T> page(List<T> all, Fields query) {
    String wanted = query.text("filter").strip().toLowerCase(Locale.ROOT);
    List<T> found =
        all.stream()
            .filter(row -> words.apply(row).toLowerCase(Locale.ROOT).contains(wanted))
            .sorted(order(query.text("order")))
            .toList();
    int lastPage = Math.max(0, found.size() - 1) / ROWS_PER_PAGE * ROWS_PER_PAGE;
    int offset = (int) Math.min(query.count("offset", 0), lastPage);
    List<T> rows = found.subList(offset, Math.min(offset + ROWS_PER_PAGE, found.size()));
    return new Page<>(rows, offset, ROWS_PER_PAGE, found.size());
  }

  private Comparator<T> order(String asked) {
    if (asked.isEmpty()) {
      return usualOrder;
    }
    boolean descending = asked.startsWith("-");
    Comparator<T> column = columns.get(descending ? asked.substring(1) : asked);
    if (column == null) {
      throw new HttpError(HTTP_BAD_REQUEST, "This table cannot be sorted by " + asked);
    }
    return (descending ? column.reversed() : column).thenComparing(usualOrder);
  }
}
