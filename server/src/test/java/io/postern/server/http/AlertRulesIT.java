package io.postern.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import io.postern.server.http.metrics.Metrics;
import io.postern.server.testing.Program;
import io.postern.transport.frame.BranchId;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alert rules in the archive. It needs Prometheus's promtool. */
@Tag("long")
class AlertRulesIT {
  private static final Path RULES =
      Program.root().resolve("distribution/src/main/prometheus/postern-alerts.yml");
  private static final String SCRIPT =
      """
      DEFINE QLOCAL(WORK) TRIGGER
      DEFINE CHANNEL(IN) CHLTYPE(RCVR)
      DEFINE SUB(FEED) TOPICSTR(NEWS) DEST(WORK)
      """;

  @TempDir private Path folder;

  private static String run(String... command) {
    try (Program program = new Program(new ProcessBuilder(command))) {
      return program.awaitSuccess();
    }
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(found -> found.group(1)).toList();
  }

  @Test
  void promtoolAcceptsThemAndTheManualHasARemedyForEach() throws IOException {
    List<String> alerts = matches("alert: (\\w+)", Files.readString(RULES));

    assertThat(run("promtool", "check", "rules", RULES.toString()))
        .contains(alerts.size() + " rules found");
    assertThat(Program.root().resolve("docs/troubleshooting.md")).content().contains(alerts);
  }

  @Test
  void everyMetricAndStateThatTheyNameIsExported() throws Exception {
    String rules = Files.readString(RULES);
    String scraped = scrapeLoneManager() + scrapeReplica();

    assertThat(matches("\\b((?:postern|disk)_\\w+)", rules))
        .hasSizeGreaterThan(15)
        .isSubsetOf(matches("(?m)^(\\w+)\\{", scraped));
    List<String> states = new ArrayList<>();
    Pattern.compile("(\\w+)\\{state=~?\"(.*?)\"")
        .matcher(rules)
        .results()
        .forEach(
            found -> {
              for (String state : found.group(2).split("\\|", -1)) {
                states.add(found.group(1) + "\\{.*state=\"" + state + "\"");
              }
            });
    assertThat(states).isNotEmpty().allSatisfy(one -> assertThat(scraped).containsPattern(one));
    assertThat(matches("\\$labels\\.(\\w+)", rules))
        .filteredOn(label -> !label.equals("instance"))
        .isSubsetOf(matches("[{,](\\w+)=\"", scraped));
  }

  /** Prometheus pairs series by their labels, so a rule over two metrics can be valid and dead. */
  @Test
  void theRulesThatPairMetricsFire() throws Exception {
    String scraped = scrapeLoneManager() + scrapeReplica();
    String series =
        String.join(
            "",
            series(scraped, "postern_queue_depth", "WORK", "9"),
            series(scraped, "postern_queue_max_depth", "WORK", "10"),
            series(scraped, "postern_queue_held", "WORK", "1"),
            series(scraped, "postern_queue_gets_total", "WORK", "7"),
            series(scraped, "postern_queue_oldest_age_seconds", "WORK", "100"),
            series(scraped, "postern_trigger_state", "unusable", "1"),
            series(scraped, "postern_replica_reachable", "", "0"),
            series(scraped, "postern_replica_votes", "", "1"),
            series(scraped, "postern_journal_sync_seconds_sum", "", "0+60"),
            series(scraped, "postern_journal_sync_seconds_count", "", "0+60"),
            series(scraped, "disk_free_bytes", "", "5"),
            series(scraped, "disk_total_bytes", "", "100"));
    String firing =
        List.of(
                "QueueNearlyFull",
                "ConsumerStuck",
                "TriggerStalled",
                "ReplicaMissing",
                "SlowDisk",
                "DiskNearlyFull")
            .stream()
            .map(
                """
                      - expr: count(ALERTS{alertname="Postern%s", alertstate="firing"})
                        eval_time: 20m
                        exp_samples: [{labels: "{}", value: 1}]
                """
                    ::formatted)
            .collect(Collectors.joining());
    Path test =
        Files.writeString(
            folder.resolve("test.yml"),
            "rule_files: ['%s']\ntests:\n  - interval: 1m\n    input_series:\n%s    promql_expr_test:\n%s"
                .formatted(RULES, series, firing));

    assertThat(run("promtool", "test", "rules", test.toString())).contains("SUCCESS");
  }

  /** An input series for promtool, with the labels of the first such one that was scraped. */
  private static String series(String scraped, String metric, String label, String values) {
    String name = matches("(?m)^(" + metric + "\\{.*" + label + ".*)}", scraped).get(0);
    return "      - {series: '%s,job=\"postern\"}', values: '%sx20'}\n"
        .formatted(name, values.contains("+") ? values : values + "+0");
  }

  private String scrapeLoneManager() throws IOException, XAException {
    Path keys = folder.resolve("keys");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    run(
        keytool,
        "-genkeypair",
        "-keyalg",
        "EC",
        "-keystore",
        keys.toString(),
        "-dname",
        "CN=alerts",
        "-storepass",
        "changeit");
    try (QueueManager manager =
            QueueManager.builder("ALERTS")
                .data(folder.resolve("lone"))
                .keyStore(keys, "changeit")
                .mqsc(SCRIPT)
                .start();
        XAJMSContext context = new PosternXAConnectionFactory("vm://ALERTS").createXAContext();
        Metrics metrics = new Metrics(manager)) {
      context.createSharedDurableConsumer(context.createTopic("prices"), "desk");
      BranchId id = new BranchId(7, "aa", "bb");
      context.getXAResource().start(id, XAResource.TMNOFLAGS);
      context.createProducer().send(context.createQueue("WORK"), "payment");
      context.getXAResource().end(id, XAResource.TMSUCCESS);
      context.getXAResource().prepare(id);
      return metrics.scrape();
    }
  }

  private String scrapeReplica() throws IOException {
    try (LocalGroup group = LocalGroup.start("GROUP", 3, folder.resolve("group"), null);
        Metrics metrics = new Metrics(group.leader())) {
      return metrics.scrape();
    }
  }
}
