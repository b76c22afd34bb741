package io.postern.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import io.postern.manager.security.PasswordHash;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The HTTP port of every replica, while it follows, leads, and has no leader. */
class ReplicaWebTest {
  private static final String USERS =
      "DEFINE USER('ada') PWHASH('%s') ADMIN(YES) REPLACE\nDEFINE USER('bob') PWHASH('%1$s') REPLACE"
          .formatted(PasswordHash.of("right", 10));

  @TempDir private Path folder;
  private final Map<QueueManager, Served> served = new HashMap<>();
  private LocalGroup group;

  @BeforeEach
  void start() throws IOException {
    group = LocalGroup.start("BANK", 3, folder, "DEFINE QLOCAL(PAYMENTS) REPLACE");
    for (QueueManager replica : group.replicas()) {
      served.put(replica, new Served(replica));
    }
  }

  @AfterEach
  void stop() {
    served.values().forEach(one -> one.web.close());
    group.close();
  }

  private Served otherThan(QueueManager replica) {
    return served.get(
        group.replicas().stream().filter(one -> one != replica).findFirst().orElseThrow());
  }

  /** A hand-over has a time limit, which a busy machine can miss. */
  private void moveLeadTo(Served next) {
    String move = "MOVE LEADER TO('127.0.0.1:%s')".formatted(next.manager.port());
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .until(
            () -> {
              QueueManager leader = group.leader();
              if (leader != next.manager) {
                leader.mqsc(move);
              }
              return leader == next.manager;
            });
  }

  /** On a busy machine the lead can move at any time, so each attempt first brings it back. */
  private void whileLeading(Served leader, ThrowingRunnable check) {
    eventually(
        () -> {
          moveLeadTo(leader);
          check.run();
        });
  }

  private void mqsc(String repeatable) {
    eventually(() -> assertThatNoException().isThrownBy(() -> group.leader().mqsc(repeatable)));
  }

  private static HttpResponse<String> scrape(Served replica, String pair) {
    String basic = "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    return replica.send("GET /metrics", "", "Authorization", basic);
  }

  private static int status(Served replica, String route, String... headers) {
    return replica.send(route, "", headers).statusCode();
  }

  private static void eventually(ThrowingRunnable check) {
    await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(20)).untilAsserted(check);
  }

  @Test
  void aFollowerKeepsTheLeadersRulesThroughChangesOfRole() throws IOException {
    Served first = served.get(group.leader());
    Served follower = otherThan(first.manager);
    eventually(() -> assertThat(status(follower, "GET /metrics")).isEqualTo(200));
    mqsc(USERS);
    // Logins that came before the user would count as failures, and be throttled.
    eventually(() -> assertThat(status(follower, "GET /metrics")).isEqualTo(401));
    eventually(() -> assertThat(scrape(follower, "ada:right").statusCode()).isEqualTo(200));
    assertThat(scrape(follower, "ada:wrong").statusCode()).isEqualTo(401);
    assertThat(scrape(follower, "bob:right").statusCode()).isEqualTo(401);
    String[] session = follower.logIn("ada", "right");
    whileLeading(first, () -> assertFollows(follower, first, session));
    String[] firstSession = first.logIn("ada", "right");
    whileLeading(first, () -> assertLeads(first, firstSession));

    whileLeading(follower, () -> assertLeads(follower, session));
    whileLeading(follower, () -> assertFollows(first, follower, firstSession));

    mqsc("DELETE USER('ada') IGNSTATE(YES)");
    eventually(() -> assertThat(status(first, "GET /api/summary", firstSession)).isEqualTo(401));

    String[] byToken = first.logIn("", first.token());
    for (QueueManager other : group.replicas()) {
      if (other != first.manager) {
        group.kill(other);
      }
    }
    eventually(
        () ->
            assertThat(first.send("GET /api/summary", "", byToken).body())
                .contains("A leader needs a majority"));
    assertThat(status(first, "GET /health")).isEqualTo(200);
    eventually(() -> assertThat(status(first, "GET /health/leader")).isEqualTo(503));
  }

  @Test
  @Tag("long")
  @ExtendWith(Browser.Shared.class)
  void aFollowersConsoleSaysWhoLeadsUntilItLeadsItself(Browser browser) throws IOException {
    QueueManager leader = group.leader();
    Served follower = otherThan(leader);
    browser.open(follower.web.url());
    browser.type("//input[@name='password']", follower.token() + Browser.ENTER);
    whileLeading(
        served.get(leader),
        () ->
            assertThat(browser.text())
                .contains("127.0.0.1:" + leader.port() + " does", "The group", "Follower"));
    browser.screenshot("replicas");
    moveLeadTo(follower);
    browser.click("//a[.='Queues']");
    eventually(
        () -> assertThat(browser.text()).contains("PAYMENTS").doesNotContain("does not lead"));
    browser.click("//a[.='PAYMENTS']");
    browser.click("//button[.='Send a message…']");
    browser.click("//button[.='Send']");
    eventually(() -> assertThat(browser.text()).contains("Sent ID:"));
    browser.click("//button[.='Delete all…']");
    browser.click("//button[.='Delete 1 message']");
    eventually(() -> assertThat(browser.text()).contains("Deleted 1 message."));
    browser.open("about:blank");
  }

  private static void assertFollows(Served replica, Served leader, String[] session) {
    String address = "127.0.0.1:" + leader.manager.port();
    assertThat(replica.send("GET /health", "").body()).contains("UP", "FOLLOWER");
    assertThat(status(replica, "GET /health/leader")).isEqualTo(503);
    assertThat(replica.send("GET /api/summary", "", session).body())
        .contains("\"leader\":\"" + address);
    for (String route : List.of("GET /api/queues", "POST /api/mqsc")) {
      HttpResponse<String> refused = replica.send(route, Map.of("script", "PING QMGR"), session);
      assertThat(refused.statusCode()).isEqualTo(503);
      assertThat(refused.body()).contains(address + " does");
    }
    assertThat(scrape(replica, "ada:right").body())
        .contains("postern_group_state{qmgr=\"BANK\",state=\"follower\"} 1.0")
        .doesNotContain("PAYMENTS", "postern_replica_lag");
  }

  private static void assertLeads(Served replica, String[] session) throws IOException {
    assertThat(status(replica, "GET /health/leader")).isEqualTo(200);
    assertThat(replica.send("GET /api/queues", "", session).body()).contains("PAYMENTS");
    String scraped = scrape(replica, "ada:right").body();
    assertThat(scraped)
        .contains("postern_group_state{qmgr=\"BANK\",state=\"leader\"} 1.0", "PAYMENTS");
    assertThat(scraped.lines().filter(line -> line.matches("# TYPE postern_(group|replica)_.*")))
        .map(line -> line.split(" ")[2])
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(Path.of("../docs/replication.md")).stream()
                .filter(line -> line.startsWith("| `postern_"))
                .map(line -> line.split("`")[1])
                .toList());
  }
}
