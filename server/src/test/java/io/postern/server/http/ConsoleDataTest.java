package io.postern.server.http;

import static io.postern.server.http.Served.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.postern.manager.internal.ManagerInternals;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the console and a scraper are told. Each test has queues of its own. */
class ConsoleDataTest {
  private static Served served;
  private static JMSContext jms;
  private static String[] session;

  @BeforeAll
  static void start(@TempDir Path data) throws IOException {
    served = new Served("DATA", data);
    jms = served.connect();
    session = served.logIn("", served.token());
  }

  @AfterAll
  static void stop() {
    jms.close();
    served.close();
  }

  private static HttpResponse<String> browse(String queue, String selector) {
    String query = "?queue=" + queue + "&selector=" + URLEncoder.encode(selector, UTF_8);
    return served.send("GET /api/messages" + query, "", session);
  }

  private static List<String> bodies(String queue, String selector) {
    return json(browse(queue, selector)).getAsJsonArray("messages").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .map(message -> message.get(message.has("text") ? "text" : "hex").getAsString())
        .toList();
  }

  private static String scrape() {
    return served.send("GET /metrics", "").body();
  }

  @Test
  void metricsFollowAQueueFromItsDefinitionToItsDeletion() {
    System.gc(); // No meter may depend on an object that only it refers to.
    served.manager.mqsc("DEFINE QLOCAL(METERED)");
    assertThat(scrape()).contains("postern_queue_depth{qmgr=\"DATA\",queue=\"METERED\"} 0.0");
    jms.createProducer()
        .send(jms.createQueue("METERED"), "a")
        .send(jms.createQueue("METERED"), "b");
    String temporary = jms.createTemporaryQueue().toString();
    assertThat(scrape())
        .contains("postern_queue_depth{qmgr=\"DATA\",queue=\"METERED\"} 2.0")
        .contains("postern_queue_puts_total{qmgr=\"DATA\",queue=\"METERED\"} 2.0")
        .containsPattern("postern_journal_sync_seconds_count\\S+ [1-9]")
        .doesNotContain(temporary.substring(temporary.length() - 12));
    served.manager.mqsc("DELETE QLOCAL(METERED) PURGE");
    assertThat(scrape()).doesNotContain("METERED");
  }

  @Test
  void theManualListsExactlyTheMetricsOfPostern() throws IOException {
    served.manager.mqsc(
        "DEFINE CHANNEL(IN) CHLTYPE(RCVR)\nSTOP CHANNEL(IN)\nDEFINE QLOCAL(T) TRIGGER");
    served.manager.mqsc(
        "DEFINE QLOCAL(SHUT) PUT(DISABLED)\nDEFINE SUB(FEED) TOPICSTR(FEED) DEST(SHUT)");
    jms.createSharedDurableConsumer(jms.createTopic("prices"), "kept").close();
    Stream.of("first", "repeat")
        .forEach(
            text ->
                jms.createProducer()
                    .setProperty("JMS_Postern_DuplicateId", "k")
                    .send(jms.createTopic("keyed"), text));
    String scraped = scrape();
    assertThat(scraped)
        .contains("postern_duplicates_dropped_total{qmgr=\"DATA\"} 1.0")
        .contains("postern_channel_state{channel=\"IN\",qmgr=\"DATA\",state=\"stopped\"} 1.0")
        .contains("postern_channel_state{channel=\"IN\",qmgr=\"DATA\",state=\"running\"} 0.0")
        .contains(
            "postern_subscription_blocked{qmgr=\"DATA\",queue=\"SHUT\",subscription=\"FEED\"} 1.0")
        .contains("jvm_memory_used_bytes", "disk_free_bytes");
    List<String> listed =
        Files.readAllLines(Path.of("../docs/console.md")).stream()
            .filter(line -> line.startsWith("| `postern_"))
            .map(line -> line.split("`")[1])
            .toList();
    assertThat(scraped.lines().filter(line -> line.startsWith("# TYPE postern_")))
        .map(line -> line.split(" ")[2])
        .containsExactlyInAnyOrderElementsOf(listed);
  }

  private static final class Tripwire implements Serializable {
    private static final long serialVersionUID = 1;
    static volatile boolean tripped;

    private void readObject(ObjectInputStream in) {
      tripped = true;
    }
  }

  @Test
  void everyKindOfBodyIsShownAndNoneIsTakenOrDeserialised() {
    jakarta.jms.Queue queue = jms.createQueue("KINDS");
    jms.createProducer()
        .setProperty("big", Long.MAX_VALUE)
        .setProperty("odd", Double.NaN)
        .send(queue, "Grüße")
        .send(queue, Map.<String, Object>of("amount", 12.5))
        .send(queue, new byte[] {(byte) 0xca, (byte) 0xfe})
        .send(queue, new Tripwire())
        .send(queue, "x".repeat(1 << 20))
        .send(queue, jms.createMessage());
    List<String> bodies = bodies("KINDS", "");
    assertThat(bodies).startsWith("Grüße", "amount = 12.5").endsWith("").hasSize(6);
    assertThat(bodies.get(2)).contains("ca fe");
    assertThat(bodies.get(3)).contains("ac ed 00 05");
    assertThat(bodies.get(4)).hasSize(ConsoleMessage.MAX_BODY_BYTES);
    assertThat(Tripwire.tripped).isFalse();
    assertThat(browse("KINDS", "").body()).contains("\"big\":\"9223372036854775807\"", "\"NaN\"");
    assertThat(bodies("KINDS", "")).isEqualTo(bodies);
  }

  @Test
  void aLongQueueIsCutAndASelectorReachesTheRest() {
    try (JMSContext batch = jms.createContext(JMSContext.SESSION_TRANSACTED)) {
      for (int n = 0; n < 150; n++) {
        batch.createProducer().setProperty("n", n).send(jms.createQueue("LONG"), "m" + n);
      }
      batch.commit();
    }
    assertThat(bodies("LONG", "")).hasSize(Listing.ROWS_PER_PAGE);
    assertThat(json(browse("LONG", "")).get("more").getAsBoolean()).isTrue();
    assertThat(bodies("LONG", "n > 147")).containsExactly("m148", "m149");
    assertThat(browse("LONG", "n >").statusCode()).isEqualTo(400);
  }

  @Test
  void browsingAMistypedNameCreatesNoQueue() {
    assertThat(browse("MISTYPED", "").body()).contains("2085");
    assertThat(ManagerInternals.of(served.manager).status().queues())
        .noneMatch(one -> one.name().equals("MISTYPED"));
  }

  @Test
  void aDeadLetterGoesBackWithItsId() throws JMSException {
    served.manager.mqsc("DEFINE QLOCAL(POISON) BOTHRESH(1)");
    jms.createProducer().send(jms.createQueue("POISON"), "bad");
    String id;
    try (JMSContext work = jms.createContext(JMSContext.SESSION_TRANSACTED)) {
      id = work.createConsumer(jms.createQueue("POISON")).receive(30_000).getJMSMessageID();
      work.rollback();
    }
    String dead = ManagerInternals.of(served.manager).status().deadLetterQueue();
    await().until(() -> bodies(dead, "").contains("bad"));
    Map<String, String> one =
        Map.of("action", "replay", "queue", dead, "selector", "JMSMessageID = '" + id + "'");
    assertThat(json(served.send("POST /api/apply", one, session)).get("done").getAsInt()).isOne();
    assertThat(bodies(dead, "")).isEmpty();
    try (JMSConsumer consumer = jms.createConsumer(jms.createQueue("POISON"))) {
      assertThat(consumer.receive(30_000).getJMSMessageID()).isEqualTo(id);
    }
  }

  @Test
  void manyQueuesAreCutToAPageAndFiltered() {
    String script =
        IntStream.range(0, 250)
            .mapToObj(n -> "DEFINE QLOCAL(MANY." + n + ")\n")
            .collect(Collectors.joining());
    JsonObject printed =
        json(served.send("POST /api/mqsc", Map.of("script", script + "NONSENSE"), session));
    assertThat(printed.get("failures").getAsInt()).isOne();
    JsonObject page = json(served.send("GET /api/queues?filter=many.", "", session));
    assertThat(page.get("total").getAsInt()).isEqualTo(250);
    assertThat(page.getAsJsonArray("rows")).hasSize(Listing.ROWS_PER_PAGE);
    JsonObject past = json(served.send("GET /api/queues?filter=many.&offset=900", "", session));
    assertThat(past.get("offset").getAsInt()).isEqualTo(200);
    for (String bad : List.of("offset=-1", "offset=x", "order=colour")) {
      assertThat(served.send("GET /api/queues?" + bad, "", session).statusCode()).isEqualTo(400);
    }
  }

  @Test
  void aNameStaysANameInTheCommandThatAButtonStandsFor() {
    served.manager.mqsc("DEFINE QLOCAL(NAMED)");
    for (String name : List.of("NAMED') DESCR('slipped", "x\nDEFINE QLOCAL(SLIPPED)\n")) {
      assertThat(served.send("POST /api/trace", Map.of("queue", name), session).statusCode())
          .isEqualTo(400);
    }
    assertThat(served.manager.mqsc("DISPLAY QLOCAL(*) DESCR"))
        .doesNotContainIgnoringCase("slipped");
  }

  @Test
  void aConfirmedDeleteThatArrivesTwiceTouchesNothingThatCameLater() {
    jms.createProducer().send(jms.createQueue("TWICE"), "counted");
    JsonObject counted = json(served.send("GET /api/count?action=delete&queue=TWICE", "", session));
    jms.createProducer().send(jms.createQueue("TWICE"), "later");
    Map<String, String> confirmed =
        Map.of("action", "delete", "queue", "TWICE", "upTo", counted.get("upTo").getAsString());
    json(served.send("POST /api/apply", confirmed, session));
    json(served.send("POST /api/apply", confirmed, session));
    assertThat(bodies("TWICE", "")).containsExactly("later");
  }

  private static String preview(String script) {
    return json(served.send("POST /api/mqsc-preview", Map.of("script", script), session))
        .get("text")
        .getAsString();
  }

  @Test
  void aPreviewCountsWhatEachDestructiveCommandWouldTouchAndChangesNothing() throws Exception {
    served.manager.mqsc("DEFINE QLOCAL(SPARE)");
    jms.createProducer().send(jms.createQueue("AT.RISK"), "it's one");
    jms.createProducer().send(jms.createQueue("AT.RISK"), "two");
    served.prepare("DOUBTED", "cc");
    try (JMSContext desk = served.connect()) {
      desk.setClientID("desk");
      desk.createDurableConsumer(desk.createTopic("news"), "NEWS").close();
      desk.createProducer().send(desk.createTopic("news"), "kept");
    }
    Map.of(
            "* tidy up\r\ncle+\r\n  ar ql(at.risk);", "would discard 2 messages.",
            "DELETE QLOCAL(AT.RISK) PURGE", "would discard 2 messages.",
            "DELETE SUB(NEWS) CLIENTID('desk')", "would discard 1 message.",
            "PURGE SUBMSG(NEWS)", "1 would be deleted",
            "DELETE QMSG(AT.RISK) SEARCH('it''s') STATE(WAITING,HELD)", "1 would be deleted",
            "MOVE QMSG(AT.RISK) TO(SPARE)", "2 would be moved",
            "REPLAY QMSG(AT.RISK)", "0 would be replayed",
            "RESOLVE XA('7:CC:01') ACTION(BACKOUT)", "would decide the fate of 1 message.",
            "PURGE QMSG(ABSENT)", "could not be counted")
        .forEach((script, count) -> assertThat(preview(script)).as(script).contains(count));
    assertThat(preview("PURGE QMSG(AT.RISK) COUNT\nDELETE QLOCAL(SPARE)\nNONSENSE")).isEmpty();
    assertThat(bodies("AT.RISK", "")).hasSize(2);
    served.manager.mqsc(
        "RESOLVE XA('7:CC:01') ACTION(BACKOUT)\nRESOLVE XA('7:CC:01') ACTION(FORGET)");
  }

  @Test
  void aTestMessageIsRefusedAPropertyThatNoSelectorCouldNameOrThatIsGivenTwice() {
    served.manager.mqsc("DEFINE QLOCAL(TYPED.IN)");
    for (String lines :
        List.of("bad name=1", "1st=1", "a-b=1", "JMSType=1", "twice=1\ntwice=2", "größe=1")) {
      Map<String, String> message = Map.of("queue", "TYPED.IN", "text", lines, "properties", lines);
      served.send("POST /api/send", message, session);
    }
    assertThat(bodies("TYPED.IN", "")).containsExactly("größe=1");
  }

  @Test
  void aTrendKeepsItsNewestSamples() {
    TimeSeries trend = TimeSeries.NONE;
    for (int n = 0; n < 2 * TimeSeries.SAMPLES; n++) {
      trend = trend.plus(n, 0, n < TimeSeries.SAMPLES ? 1 : 0);
    }
    assertThat(trend.depths())
        .hasSize(TimeSeries.SAMPLES)
        .startsWith(TimeSeries.SAMPLES)
        .isSorted();
    assertThat(trend.removals()).hasSize(TimeSeries.SAMPLES).containsOnly(0);
  }

  @Test
  void healthTurnsWhenTheQueueManagerStops(@TempDir Path data) throws IOException {
    try (Served brief = new Served("BRIEF", data)) {
      brief.manager.close();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> brief.send("GET /health", "").statusCode() == 503);
    }
  }

  @Test
  void aPortInUseIsNamed() {
    URI taken = URI.create(served.web.url());
    InetSocketAddress address = new InetSocketAddress(taken.getHost(), taken.getPort());
    assertThatThrownBy(() -> new WebServer(served.manager, address))
        .hasMessageContainingAll(taken.getAuthority(), "--http-port");
  }
}
