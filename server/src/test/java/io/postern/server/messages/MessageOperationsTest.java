package io.postern.server.messages;

import static io.postern.transport.frame.MessageAction.DELETE;
import static io.postern.transport.frame.MessageAction.REPLAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.security.PasswordHash;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Address;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replay, subscriptions, long messages and authority, over a socket. */
class MessageOperationsTest extends Operated {
  private static final MessageSelection IN = MessageSelection.ofQueue("IN");
  private static final MessageSelection LETTERS = MessageSelection.ofQueue("DLQ");
  private static final MessageAction TO_OUT = MessageAction.moveTo(Address.queue("OUT"));

  @BeforeEach
  void makeTheDeadLetterQueueAnAlias() {
    manager.mqsc(
        """
        DEFINE QLOCAL(LETTERS) BOTHRESH(1) BOQNAME(OUT)
        DEFINE QALIAS(DLQ) TARGET(LETTERS)
        ALTER QMGR DEADQ(DLQ)
        """);
  }

  private void deadLetter(String queue, String... texts) {
    int letters = list(LETTERS).size() + texts.length;
    send(queue, texts);
    try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
      for (String text : texts) {
        assertThat(consumer.receiveBody(String.class, 60_000)).isEqualTo(text);
      }
      jms.rollback();
    }
    awaitLetters(letters);
  }

  private void backOutOne(JMSConsumer consumer) {
    try (consumer) {
      assertThat(consumer.receive(60_000)).isNotNull();
      jms.rollback();
    }
    awaitLetters(1);
  }

  private void awaitLetters(int letters) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .until(() -> list(LETTERS).size() == letters);
  }

  @Test
  void repeatingTheReplayOfOneCopyLeavesAnotherWithTheSameId() throws IOException {
    deadLetter("IN", "payment");
    Path file = folder.resolve("copy");
    try (OutputStream out = Files.newOutputStream(file)) {
      new Exporter(operations, LETTERS).writeTo(out, NO_LIMIT, done -> {});
    }
    new Importer(operations, Address.queue("DLQ"), false).readFrom(file, "copy", (done, all) -> {});
    MessageSelection one = LETTERS.only(list(LETTERS).get(0).key());

    assertThat(operations.apply(REPLAY, one, NO_LIMIT).done()).isOne();
    assertThat(operations.apply(REPLAY, one, NO_LIMIT).done()).isZero();

    assertThat(textsOn("LETTERS")).containsExactly("payment");
    assertThat(list(IN))
        .singleElement()
        .satisfies(back -> assertThat(back.message().properties()).isEmpty());
  }

  @Test
  void aFullTargetStopsNoOtherAndItsLettersStayAsTheyWere() {
    deadLetter("IN", "a", "b", "c");
    deadLetter("OUT", "d");
    manager.mqsc("ALTER QLOCAL(IN) MAXDEPTH(1)");
    List<ListedMessage> before = list(LETTERS);

    ActionResult count = operations.count(REPLAY, LETTERS, NO_LIMIT);
    ActionResult result = operations.apply(REPLAY, LETTERS.upTo(count.upTo()), NO_LIMIT);

    assertThat(result).isEqualTo(count);
    assertThat(result.left())
        .containsOnly(Map.entry("Queue IN is full at MAXDEPTH(1) (reason 2053 Q_FULL)", 2L));
    assertThat(textsOn("IN")).containsExactly("a");
    assertThat(textsOn("OUT")).containsExactly("d");
    assertThat(list(LETTERS)).usingRecursiveComparison().isEqualTo(before.subList(1, 3));
  }

  @Test
  void aReplayDoesNotBringBackADeletedQueue() {
    deadLetter("IN", "stray");
    manager.mqsc("DELETE QLOCAL(IN)\nALTER QMGR AUTODEFQ(ENABLED)");

    assertThat(manager.mqsc("REPLAY QMSG(DLQ) COUNT")).contains("Left 1: Queue IN is not defined");
    assertThat(operations.apply(REPLAY, LETTERS, NO_LIMIT).done()).isZero();
    assertThat(manager.mqsc("DISPLAY QLOCAL(I*)")).doesNotContain("(IN)");
  }

  @Test
  void aStreamedCopyIsReplayedFromABackoutQueueToItsOwnQueue() {
    manager.mqsc(
        """
        DEFINE QLOCAL(ORDERS) STREAMQ(IN)
        ALTER QLOCAL(IN) BOQNAME(DLQ)
        """);
    send("ORDERS", "payment");
    backOutOne(jms.createConsumer(jms.createQueue("IN")));

    assertThat(operations.apply(REPLAY, LETTERS, NO_LIMIT).done()).isOne();

    assertThat(textsOn("ORDERS")).containsExactly("payment");
    assertThat(list(IN))
        .singleElement()
        .satisfies(back -> assertThat(back.message().properties()).isEmpty());
  }

  @Test
  void aSubscribersStreamedCopyIsNotReplayedToTheQueueOfItsOriginal() {
    manager.mqsc(
        """
        DEFINE TOPIC(AUDIT) TOPICSTR('audit')
        DEFINE QALIAS(TO.AUDIT) TARGTYPE(TOPIC) TARGET(AUDIT)
        DEFINE QLOCAL(ORDERS) STREAMQ(TO.AUDIT)
        ALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) BOTHRESH(1)
        """);
    JMSConsumer auditor = jms.createSharedDurableConsumer(jms.createTopic("audit"), "auditor");
    send("ORDERS", "payment");
    backOutOne(auditor);

    assertThat(operations.apply(REPLAY, LETTERS, NO_LIMIT).left()).hasSize(1);

    assertThat(textsOn("ORDERS")).containsExactly("payment");
  }

  @Test
  void aMessageIsNotMovedToATopicWhereNobodyWouldGetIt() {
    jms.createSharedDurableConsumer(jms.createTopic("news"), "late", "late").close();
    send("IN", "early");
    operations.send(Address.queue("IN"), "late", Map.of("late", true), true);
    MessageAction publish = MessageAction.moveTo(Address.topic("news"));

    assertThat(operations.count(publish, IN, NO_LIMIT).done()).isOne();
    assertThat(operations.apply(publish, IN, NO_LIMIT).left().keySet())
        .singleElement()
        .asString()
        .contains("No subscription of topic://news");

    assertThat(textsOn("IN")).containsExactly("early");
  }

  @Test
  void aBlankConditionDoesNotSelectEveryMessage() {
    send("IN", "payment");

    for (String blank : List.of("STATE(',')", "SELECTOR(' ') STATE(WAITING)")) {
      assertThat(new OperatorConnection(operations.client()).run("DELETE QMSG(IN) " + blank).body())
          .contains("needs a value");
    }

    assertThat(textsOn("IN")).containsExactly("payment");
  }

  @Test
  void theMessagesOfOneClientsSubscriptionAreListedAndMoved() {
    for (String clientId : List.of("ann", "bob")) {
      try (JMSContext client = new PosternConnectionFactory(manager.url()).createContext()) {
        client.setClientID(clientId);
        client.createDurableConsumer(client.createTopic("news"), "daily").close();
      }
    }
    operations.send(Address.topic("news"), "first", Map.of(), true);
    operations.send(Address.topic("news"), "second", Map.of("late", true), true);
    MessageSelection anns = MessageSelection.ofSubscription("daily", "ann");

    assertThat(operations.apply(TO_OUT, anns.matching("late"), NO_LIMIT).done()).isOne();

    assertThat(texts(anns)).containsExactly("first");
    assertThat(textsOn("OUT")).containsExactly("second");
    assertThat(manager.mqsc("PURGE SUBMSG('daily') CLIENTID('bob')")).contains("2 deleted");
    assertThatThrownBy(() -> list(MessageSelection.ofSubscription("daily", null)))
        .hasMessageContaining("CLIENTID");
  }

  @Test
  void aLongMessageIsSearchedToItsEndListedCutAndMovedWhole() {
    String text = "x".repeat(3 << 20) + "needle";
    send("IN", "hay", text);

    assertThat(list(IN.containing("needle")))
        .singleElement()
        .satisfies(
            one ->
                assertThat(MessageView.of(one, 100))
                    .containsEntry("truncated", true)
                    .containsEntry("bodyBytes", text.length()));
    assertThat(operations.apply(TO_OUT, IN.containing("needle"), NO_LIMIT).done()).isOne();

    assertThat(
            jms.createConsumer(jms.createQueue("OUT"))
                .receiveBody(String.class, 60_000)
                .equals(text))
        .isTrue();
  }

  @Test
  void eachOperationNeedsItsAuthority() {
    send("IN", "somebody else's");
    jms.close();
    manager.mqsc(
        """
        DEFINE USER('viewer') PWHASH('%1$s') ADMIN(READONLY)
        DEFINE USER('app') PWHASH('%1$s')
        SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)
        SET AUTHREC PROFILE(IN) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(GET,PUT)
        """
            .formatted(PasswordHash.of("secret", 1)));
    MessageOperations viewer = logIn("viewer", "secret");
    MessageOperations app = logIn("app", "secret");

    assertThatThrownBy(() -> viewer.page(IN, "", 1, 1)).hasMessageContaining("No BROWSE");
    assertThatThrownBy(() -> viewer.read(IN)).hasMessageContaining("No BROWSE");
    assertThat(new OperatorConnection(viewer.client()).run("DISPLAY QMSG(IN)").body())
        .contains("No BROWSE");
    assertThatThrownBy(() -> app.apply(TO_OUT, IN, 1)).hasMessageContaining("No PUT");

    manager.mqsc("SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('viewer','app') AUTHADD(ALL)");
    assertThat(viewer.page(IN, "", 1, 1).messages()).hasSize(1);
    assertThatThrownBy(() -> viewer.apply(DELETE, IN, 1)).hasMessageContaining("READONLY");
    app.send(Address.queue("IN"), "its own", Map.of(), true);
    assertThat(app.apply(TO_OUT, IN, 9).left().keySet())
        .singleElement()
        .asString()
        .contains("another user");
    assertThat(textsOn("OUT")).containsExactly("its own");

    manager.mqsc("ALTER QLOCAL(IN) GET(DISABLED)");
    assertThatThrownBy(() -> app.apply(DELETE, IN, 1)).hasMessageContaining("GET(DISABLED)");
    assertThat(operations.apply(DELETE, IN, 1).done()).isOne();
  }
}
