package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Markdown, with generated parts between {@code <!-- NAME -->} and {@code <!-- /NAME -->}. */
public record Page(String text) {
  /** The heading of the column that {@link #ratios} reads. */
  static final String RATIO = "Ratio";

  private static final Pattern PART = Pattern.compile("(?s)<!-- (\\w+) -->(.*?)<!-- /\\1 -->");

  Page with(String name, String part) {
    for (Matcher found = PART.matcher(text); found.find(); ) {
      if (found.group(1).equals(name)) {
        String before = text.substring(0, found.start(2));
        return new Page(before + "\n\n" + part + "\n" + text.substring(found.end(2)));
      }
    }
    throw new IllegalArgumentException(
        "The page has no place for a table. Add <!-- %s --> and <!-- /%1$s -->".formatted(name));
  }

  /** The ratios in its generated tables, in the order of {@link Workloads#ALL}. */
  public Map<Workload, Double> ratios() {
    Map<String, String> cells = ratioCells();
    Map<Workload, Double> ratios = new LinkedHashMap<>();
    for (Workload workload : Workloads.ALL) {
      String cell = cells.getOrDefault("`" + workload + "`", Table.NONE);
      if (!cell.equals(Table.NONE)) {
        ratios.put(workload, Double.valueOf(cell.replace(",", "")));
      }
    }
    return ratios;
  }

  /** By the first cell of their row. */
  private Map<String, String> ratioCells() {
    Map<String, String> ratios = new HashMap<>();
    int column = -1;
    for (String line :
        PART.matcher(text).results().flatMap(part -> part.group().lines()).toList()) {
      List<String> cells = List.of(line.split(" *\\| *", -1));
      if (!line.startsWith("|")) {
        column = -1;
      } else if (column < 0) {
        column = cells.indexOf(RATIO);
      } else {
        ratios.put(cells.get(1), cells.get(column));
      }
    }
    return ratios;
  }
}
