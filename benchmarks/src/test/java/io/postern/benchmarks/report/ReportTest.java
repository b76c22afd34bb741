package io.postern.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workloads;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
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
  void comparesWithThePeerThatHasTheBestMedian() throws IOException {
    add("persistent-1", "postern", 9000, 3000, 6000);
    add("persistent-1", "classic", 100, 2000, 2500);
    add("persistent-1", "artemis-nio", 2900, 1900, 1800);
    assertThat(tables().all())
        .contains("| 6,000 (3,000 to 9,000) | 2,000 (100 to 2,500) | classic | 3.00 |");
  }

  @Test
  void ranksTimesByTheLeast() throws IOException {
    add("restart", "postern", 1000);
    add("restart", "classic", 4000);
    add("restart", "artemis-nio", 9000);
    assertThat(tables().all()).contains("| classic | 4.00 |");
  }

  @Test
  void givesTheGeometricMeanOfTheWideRatios() throws IOException {
    addRatio("text", 8);
    addRatio("map", 0.5);
    addRatio("persistent-1", 100);
    assertThat(tables().all()).contains("The geometric mean of these 2 ratios is 2.00.");
  }

  @Test
  void givesNoRatioOncePosternHasFailedARound() throws IOException {
    addRatio("xa", 3);
    results.add(
        Sample.failed(
            Workloads.named("xa"), "postern", 2, new IOException("lost,\nthen | repeated")));
    assertThat(tables().all())
        .contains("| none | 100 | classic | none |")
        .contains("`xa` on postern, round 2. Failed: lost then repeated");
  }

  @Test
  void forgetsOnlyTheRowsThatAreMeasuredAgain() throws IOException {
    addRatio("xa", 3);
    addRatio("map", 3);
    results.forget(Workloads.named("xa"), List.of("postern"));
    Results saved = Results.open(file);
    assertThat(saved.has(Workloads.named("xa"), "postern", 1)).isFalse();
    assertThat(saved.has(Workloads.named("xa"), "classic", 1)).isTrue();
    assertThat(saved.has(Workloads.named("map"), "postern", 1)).isTrue();
  }

  @Test
  void replacesOnlyWhatIsBetweenTheMarkers() throws IOException {
    addRatio("persistent-1", 3);
    Page page = tables().into(new Page("Before\n<!-- main -->\nstale\n<!-- /main -->\nAfter\n"));
    assertThat(page.text())
        .startsWith("Before\n<!-- main -->\n\nOn the quick disk:\n\n| Workload")
        .endsWith("|\n\n<!-- /main -->\nAfter\n")
        .doesNotContain("stale");
    assertThat(tables().into(page)).isEqualTo(page);
    assertThatThrownBy(() -> tables().into(new Page("No markers")))
        .hasMessageContaining("<!-- main -->");
  }

  @Test
  void countsMessagesForEachSyncTimeOnTheSlowDisk() throws IOException {
    add("slow-disk/lone-sync", "postern", 1600);
    add("slow-disk/persistent-16", "postern", 5600);
    assertThat(tables().all())
        .contains("a lone sync takes 625 µs")
        .endsWith("| 3.50 |\n")
        .doesNotContain("lone-sync");
  }

  @Test
  void givesEachFeatureAsAShareOfItsOwnBaseline() throws IOException {
    add("features/plain-queue/tcp-classic-api/1-kb", "postern", 4000);
    add("features/plain-queue/tcp-listener/1-kb", "postern", 2000);
    add("features/streamq/tcp-listener/1-kb", "postern", 1000);
    add("features/streamq/tcp-listener/64-kb", "postern", 100);
    assertThat(tables().all())
        .contains("| Plain queue | TCP, listener | none | 2,000 | none |")
        .contains("| STREAMQ | TCP, listener | none | 1,000 (50%) | 100 |")
        .doesNotContain("SUB");
  }

  @Test
  void keepsAGroupThatIsNotRunAgainInThePageAndTheHeadline() throws IOException {
    addRatio("text", 0.9);
    Page earlier = tables().into(emptyPage());
    results.forget(Workloads.named("text"), List.of("postern", "classic"));
    addRatio("commit-each-1", 4);
    addRatio("slow-disk/commit-each-1", 2.5);
    addRatio("non-persistent", 5);
    addRatio("replicated/dups-ok-16", 1.5);
    addRatio("slow-disk/latency-persistent", 0.5);

    Page readme = new Page("<!-- headline --><!-- /headline -->");
    assertThat(new Headline(tables().into(earlier).ratios()).into(readme).text())
        .contains("| 1 to 1, persistent, commit each message | 4.00 | 2.50 |")
        .contains("| 1 to 1, non-persistent | 5.00 | no syncs |")
        .contains("latency: 1 to 1, persistent, auto | none | 2.00 |")
        .contains("`text` and `replicated/dups-ok-16` | 0.90 | 1.50 |");
  }

  @Test
  void drawsBarsFromTheLineOfTheBestPeer() throws Exception {
    addRatio("text", 2);
    addRatio("map", 0.5);
    double one = inChart("//*[.='1×']/@x");
    double doubling = inChart("//*[.='2×']/@x") - one;
    assertThat(inChart("//*[.='2.00']/preceding-sibling::*[1]/@x")).isEqualTo(one);
    assertThat(inChart("//*[.='2.00']/preceding-sibling::*[1]/@width")).isEqualTo(doubling);
    assertThat(inChart("//*[.='0.50']/preceding-sibling::*[1]/@x"))
        .isEqualTo(inChart("//*[.='1/2×']/@x"))
        .isLessThan(one);
  }

  private double inChart(String path) throws Exception {
    Chart chart = new Chart(tables().into(emptyPage()).ratios());
    InputSource svg = new InputSource(new StringReader(chart.svg()));
    return Double.parseDouble(XPathFactory.newDefaultInstance().newXPath().evaluate(path, svg));
  }

  private static Page emptyPage() {
    return new Page(
        Arrays.stream(Group.values())
            .map("<!-- %s --><!-- /%1$s -->\n"::formatted)
            .collect(Collectors.joining()));
  }

  private Tables tables() throws IOException {
    return new Tables(Results.open(file), Workloads.ALL);
  }

  private void addRatio(String workload, double ratio) throws IOException {
    add(workload, "postern", 100 * ratio);
    add(workload, "classic", 100);
  }

  private void add(String workload, String server, double... values) throws IOException {
    for (int round = 1; round <= values.length; round++) {
      results.add(
          Sample.of(Workloads.named(workload), server, round, Measurement.of(values[round - 1])));
    }
  }
}
