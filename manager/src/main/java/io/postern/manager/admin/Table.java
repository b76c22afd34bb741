package io.postern.manager.admin;

import io.postern.manager.mqsc.WhereClause;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a DISPLAY finds, as immutable data that may leave the core's thread.
 *
 * @param columns every keyword that a row can have; the first names the row
 * @param rows each with its values in the columns' order, less those that do not apply
 */
record Table(List<String> columns, List<Map<String, String>> rows) {

  /** The rows of both tables, under the columns of both. */
  Table plus(Table other) {
    return new Table(
        Stream.concat(columns.stream(), other.columns.stream()).distinct().toList(),
        Stream.concat(rows.stream(), other.rows.stream()).toList());
  }

  /** How to make a table from things of one kind. The thread that builds it owns it. */
  static final class Layout<T> {
    private final Map<String, Function<T, @Nullable Object>> cells = new LinkedHashMap<>();
    private final Function<T, String> name;

    Layout(String keyword, Function<T, String> name) {
      this.name = name;
      cells.put(keyword, name::apply);
    }

    /** Adds a column. Its function gives null for a row to which it does not apply. */
    Layout<T> with(String keyword, Function<T, @Nullable Object> cell) {
      cells.put(keyword, cell);
      return this;
    }

    /** A row for each thing that a name covers, which may end in the wildcard. */
    Table of(Stream<T> things, String wanted) {
      return inOrder(
          things
              .filter(thing -> WhereClause.fits(wanted, name.apply(thing)))
              .sorted(Comparator.comparing(name))
              .toList());
    }

    Table inOrder(List<T> things) {
      return new Table(List.copyOf(cells.keySet()), things.stream().map(this::row).toList());
    }

    private Map<String, String> row(T thing) {
      Map<String, String> row = new LinkedHashMap<>();
      cells.forEach(
          (keyword, cell) -> {
            Object value = cell.apply(thing);
            if (value != null) {
              row.put(keyword, value.toString());
            }
          });
      return Collections.unmodifiableMap(row);
    }
  }
}
