package io.postern.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workload;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

class ReportTest {
  private Path file;
  private Results results;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    file = folder.resolve("results.csv");
    results = Results.open(file);
  }

  @Test
  void takesTheMedianOfAnOddOrEvenNumberOfRounds() {
    assertThat(Spread.of(List.of(9.0, 1.0, 2.0))).isEqualTo(new Spread(2, 1, 9));
    assertThat(Spread.of(List.of(9.0, 1.0, 4.0, 2.0))).isEqualTo(new Spread(3, 1, 9));
  }

  @Test
  void comparesWithThePeerThatRanEveryRound() throws IOException {
    add(Workload.PERSISTENT_1, "postern", 9000, 3000, 6000);
    add(Workload.PERSISTENT_1, "classic", 2500, 2000, 1500);
    add(Workload.PERSISTENT_1, "artemis-nio", 2400);
    assertThat(tables().all())
        .contains("| 6,000 (3,000 to 9,000) | 2,000 (1,500 to 2,500) | classic | 3.00 |");
  }

  @Test
  void ranksTimesByTheLeast() throws IOException {
    add(Workload.RESTART, "postern", 1000);
    add(Workload.RESTART, "classic", 4000);
    add(Workload.RESTART, "artemis-nio", 9000);
    assertThat(tables().all()).contains("| classic | 4.00 |");
  }

  @Test
  void givesTheGeometricMeanOfTheWideRatios() throws IOException {
    addRatio(Workload.TEXT, 8);
    addRatio(Workload.MAP, 0.5);
    addRatio(Workload.PERSISTENT_1, 100);
    assertThat(tables().all()).contains("The geometric mean of these 2 ratios is 2.00.");
  }

  @Test
  void givesNoRatioOncePosternHasFailedARound() throws IOException {
    addRatio(Workload.XA, 3);
    results.add(
        Sample.failed(Workload.XA, "postern", 2, new IOException("lost,\nthen | repeated")));
    assertThat(tables().all())
        .contains("| none | 100 | classic | none |")
        .contains("`xa` on postern, round 2. Failed: lost then repeated");
  }

  @Test
  void forgetsOnlyTheRowsThatAreMeasuredAgain() throws IOException {
    addRatio(Workload.XA, 3);
    addRatio(Workload.MAP, 3);
    results.forget(Workload.XA, List.of("postern"));
    Results saved = Results.open(file);
    assertThat(saved.has(Workload.XA, "postern", 1)).isFalse();
    assertThat(saved.has(Workload.XA, "classic", 1)).isTrue();
    assertThat(saved.has(Workload.MAP, "postern", 1)).isTrue();
  }

  @Test
  void replacesOnlyWhatIsBetweenTheMarkers() throws IOException {
    addRatio(Workload.PERSISTENT_1, 3);
    String page = tables().into("Before\n<!-- main -->\nstale\n<!-- /main -->\nAfter\n");
    assertThat(page)
        .startsWith("Before\n<!-- main -->\n\n| Workload")
        .endsWith("|\n\n<!-- /main -->\nAfter\n")
        .doesNotContain("stale");
    assertThat(tables().into(page)).isEqualTo(page);
    assertThatThrownBy(() -> tables().into("No markers")).hasMessageContaining("<!-- main -->");
  }

  @Test
  void drawsBarsFromTheLineOfTheBestPeer() throws Exception {
    addRatio(Workload.TEXT, 2);
    addRatio(Workload.MAP, 0.5);
    double one = inChart("//*[.='1×']/@x");
    double doubling = inChart("//*[.='2×']/@x") - one;
    assertThat(inChart("//*[.='2.00']/preceding-sibling::*[1]/@x")).isEqualTo(one);
    assertThat(inChart("//*[.='2.00']/preceding-sibling::*[1]/@width")).isEqualTo(doubling);
    assertThat(inChart("//*[.='0.50']/preceding-sibling::*[1]/@x"))
        .isEqualTo(inChart("//*[.='1/2×']/@x"))
        .isLessThan(one);
  }

  private double inChart(String path) throws Exception {
    InputSource svg = new InputSource(new StringReader(new Chart(results).svg()));
    return Double.parseDouble(XPathFactory.newDefaultInstance().newXPath().evaluate(path, svg));
  }

  private Tables tables() throws IOException {
    return new Tables(Results.open(file), List.of(Workload.values()));
  }

  private void addRatio(Workload workload, double ratio) throws IOException {
    add(workload, "postern", 100 * ratio);
    add(workload, "classic", 100);
  }

  private void add(Workload workload, String server, double... values) throws IOException {
    for (int round = 1; round <= values.length; round++) {
      results.add(Sample.of(workload, server, round, Measurement.of(values[round - 1])));
    }
  }
}
