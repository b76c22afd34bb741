package io.postern.server.bridge;

import static io.postern.server.bridge.Requests.ASCII;
import static io.postern.server.bridge.Requests.BACKOUT;
import static io.postern.server.bridge.Requests.COMMIT;
import static io.postern.server.bridge.Requests.FIRST;
import static io.postern.server.bridge.Requests.LAST;
import static io.postern.server.bridge.Requests.MIDDLE;
import static io.postern.server.bridge.Requests.ONLY;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ProgramBridgeTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";

  @TempDir Path folder;
  private final List<String> outcomes = new CopyOnWriteArrayList<>();
  private QueueManager manager;
  private PosternConnectionFactory factory;
  private JMSContext context;
  private TriggerMonitor bridge;

  @BeforeEach
  void start() throws IOException, JMSException {
    String script =
        """
        DEFINE PROCESS(CKBR) APPLTYPE(CICS)
        DEFINE PROCESS(BRIDGE.UPPER) APPLTYPE(JAVA) APPLICID('%s')
        DEFINE QLOCAL(REQUESTS) TRIGGER PROCESS(CKBR) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)
        DEFINE QLOCAL(REPLIES)
        DEFINE QLOCAL(LEDGER)
        DEFINE QLOCAL(FAILED)
        """
            .formatted(Upper.class.getName());
    manager = QueueManager.builder("HOST").data(folder.resolve("qm")).mqsc(script).start();
    factory = new PosternConnectionFactory(manager.url());
    context = factory.createContext();
    bridge = new ProgramBridge(factory).timeout(PATIENCE).program("POST", this::post).start();
  }

  @AfterEach
  void stop() {
    bridge.close();
    context.close();
    manager.close();
  }

  private void post(Call call) throws Abend {
    String entry = new String(call.commarea().array(), call.charset());
    call.unit().send(entry.equals("astray") ? "NOWHERE" : "LEDGER", call.commarea().array());
    call.unit()
        .enlist(
            new UnitOfWork.Participant() {
              @Override
              public void commit() {
                outcomes.add("committed " + entry);
              }

              @Override
              public void backOut() {
                outcomes.add("backed out " + entry);
              }
            });
    if (entry.equals("bad")) {
      throw new Abend("FUND", "no funds");
    } else if (entry.equals("bug")) {
      throw new IllegalStateException("a secret");
    }
  }

  private Message send(Message request, String replyTo) throws JMSException {
    request.setJMSReplyTo(context.createQueue(replyTo));
    context.createProducer().send(context.createQueue("REQUESTS"), request);
    return request;
  }

  private Message ask(Message request) throws JMSException {
    send(request, "REPLIES");
    Message reply = take("REPLIES");
    assertThat(reply.getJMSCorrelationID()).isEqualTo(request.getJMSMessageID());
    return reply;
  }

  private Message take(String queue) {
    try (var consumer = context.createConsumer(context.createQueue(queue))) {
      Message message = consumer.receive(PATIENCE.toMillis());
      assertThat(message).as("a message on " + queue).isNotNull();
      return message;
    }
  }

  private void assertDepth(String queue, int depth) {
    assertThat(manager.mqsc("DISPLAY QLOCAL(" + queue + ") CURDEPTH"))
        .contains("CURDEPTH(" + depth + ")");
  }

  private Message request(int control, String data) throws JMSException {
    return ASCII.message(context, ASCII.withHeader(control, data));
  }

  private Message after(Message first, int control, String data) throws JMSException {
    Message next = request(control, data);
    next.setJMSCorrelationID(first.getJMSMessageID());
    return next;
  }

  private void assertError(Message reply, int returnCode, int reason, String text)
      throws JMSException {
    assertThat(ASCII.text(reply, 180)).contains(text);
    assertThat(ASCII.number(reply, 32)).isEqualTo(returnCode);
    assertThat(ASCII.number(reply, 40)).isEqualTo(reason);
    assertThat(ASCII.text(reply, 20)).startsWith("MQSTR   ");
  }

  private void assertRefused(Message request, int returnCode, int reason, String text)
      throws JMSException {
    assertError(ask(request), returnCode, reason, text);
    Message letter = take(DEAD);
    assertThat(letter.getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(reason);
    assertThat(letter.getStringProperty(PropertyNames.DEAD_MESSAGE_ID))
        .isEqualTo(request.getJMSMessageID());
    if (request instanceof BytesMessage) {
      assertThat(letter.getBody(byte[].class)).isEqualTo(request.getBody(byte[].class));
    }
  }

  @Test
  void aReplyMirrorsItsRequestInEveryCharsetAndByteOrder() throws JMSException {
    for (String charset : List.of("US-ASCII", "IBM037", "IBM500", "IBM1047")) {
      for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
        Requests form = new Requests(Charset.forName(charset), order);
        assertThat(form.text(ask(form.message(context, "UPPER   tea")), 0))
            .isEqualTo("UPPER   TEA");

        Message reply = ask(form.message(context, form.withHeader(ONLY, "UPPER   tea")));
        assertThat(form.text(reply, 0)).startsWith("CIH ").endsWith("UPPER   TEA").hasSize(191);
        assertThat(form.number(reply, 8)).isEqualTo(180);
        assertThat(form.number(reply, 32)).isZero();
        assertThat(reply.getStringProperty("JMS_IBM_Character_Set")).isEqualTo(charset);
      }
    }
    assertThat(ask(context.createTextMessage("UPPER   thé")).getBody(String.class))
        .isEqualTo("UPPER   THÉ");
    assertThat(ASCII.text(ask(ASCII.message(context, "UPPER")), 0)).isEqualTo("UPPER   ");
  }

  @Test
  void theHeaderSizesTheReplyAndItsPasswordDoesNotReturn() throws JMSException {
    ByteBuffer body = ASCII.withHeader(ONLY, "UPPER   tea").putInt(56, 13);
    body.put(92, "PASSWORD".getBytes(US_ASCII));
    assertThat(ASCII.text(ask(ASCII.message(context, body)), 0))
        .endsWith("UPPER   TEA\0\0")
        .doesNotContain("PASSWORD");

    Message trimmed = ASCII.message(context, body.putInt(28, 1 | 2));
    trimmed.setJMSReplyTo(context.createQueue("REPLIES"));
    context.createProducer().setTimeToLive(600_000).send(context.createQueue("REQUESTS"), trimmed);
    Message reply = take("REPLIES");
    assertThat(ASCII.text(reply, 180)).isEqualTo("UPPER   TEA");
    assertThat(reply.getJMSExpiration()).isPositive();

    ByteBuffer version1 = ByteBuffer.allocate(164 + 9).put(0, body, 0, 164);
    version1.putInt(4, 1).putInt(8, 164).put(164, "UPPER   a".getBytes(US_ASCII));
    assertThat(ASCII.text(ask(ASCII.message(context, version1)), 164)).isEqualTo("UPPER   A");
  }

  @Test
  void aUnitAnswersEachRequestAtOnceAndCommitsAtItsEnd() throws JMSException {
    for (int ending : List.of(LAST, COMMIT)) {
      Message first = request(FIRST, "POST    a");
      assertThat(ASCII.text(ask(first), 180)).isEqualTo("POST    a");
      assertThat(ASCII.text(ask(after(first, MIDDLE, "POST    b")), 180)).isEqualTo("POST    b");
      assertThat(ASCII.text(ask(request(ONLY, "UPPER   meanwhile")), 188)).isEqualTo("MEANWHILE");
      assertDepth("LEDGER", 0);

      assertThat(ASCII.number(ask(after(first, ending, "UPPER   c")), 32)).isZero();

      assertThat(ASCII.text(take("LEDGER"), 0) + ASCII.text(take("LEDGER"), 0)).isEqualTo("ab");
      assertThat(outcomes).containsExactly("committed a", "committed b");
      outcomes.clear();
    }
  }

  @Test
  void aUnitThatIsBackedOutLeavesNothing() throws JMSException {
    Message first = request(FIRST, "POST    a");
    ask(first);

    assertThat(ASCII.number(ask(after(first, BACKOUT, "")), 32)).isZero();

    assertThat(outcomes).containsExactly("backed out a");
    List.of("LEDGER", "REQUESTS", DEAD).forEach(queue -> assertDepth(queue, 0));
  }

  @Test
  void anAbendBacksOutTheUnitAndMovesItsRequestsWithOneReply() throws JMSException {
    manager.mqsc("ALTER QLOCAL(REQUESTS) BOQNAME(FAILED)");
    Message first = request(FIRST, "POST    a");
    ask(first);

    Message reply = ask(after(first, LAST, "POST    bad"));

    assertError(reply, 5, 411, "no funds");
    assertThat(ASCII.text(reply, 88)).startsWith("FUND");
    assertThat(outcomes).containsExactly("backed out a", "backed out bad");
    assertThat(take("FAILED").getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(413);
    assertThat(take("FAILED").getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(411);
    List.of("LEDGER", "REQUESTS", "REPLIES").forEach(queue -> assertDepth(queue, 0));
  }

  @Test
  void anAbendRunsAgainUpToABothreshThatWasSet() throws JMSException {
    manager.mqsc("ALTER QLOCAL(REQUESTS) BOTHRESH(3) BOQNAME(FAILED)");

    assertError(ask(request(ONLY, "POST    bad")), 5, 411, "no funds");

    assertThat(outcomes).containsExactly("backed out bad", "backed out bad", "backed out bad");
    take("FAILED");
    List.of("LEDGER", "REQUESTS", "REPLIES", "FAILED").forEach(queue -> assertDepth(queue, 0));
  }

  @Test
  void everyReplyHasTheMessageIdOfItsUnitsFirstRequest() throws JMSException {
    Message first = request(FIRST, "POST    a");
    assertThat(ask(first).getJMSMessageID()).isEqualTo(first.getJMSMessageID());
    assertThat(ask(after(first, LAST, "POST    b")).getJMSMessageID())
        .isEqualTo(first.getJMSMessageID());
  }

  @Test
  void aUnitThatNeverEndsIsRefused() throws JMSException {
    Message first = send(request(FIRST, "UPPER   a"), "FAILED");
    var producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (int i = 1; i < 1000; i++) {
      producer.send(context.createQueue("REQUESTS"), after(first, MIDDLE, "UPPER"));
    }

    assertError(ask(after(first, MIDDLE, "UPPER")), 3, 408, "may have 1000 requests");
    assertDepth(DEAD, 1001);
  }

  @Test
  void aUnitTimesOutAndItsLateRequestIsRefused() throws JMSException {
    Message first = ASCII.message(context, ASCII.withHeader(FIRST, "POST    a").putInt(48, 20));
    ask(first);

    assertError(take("REPLIES"), 8, 2033, "did not come within 20 ms");
    assertThat(outcomes).containsExactly("backed out a");
    take(DEAD);
    assertRefused(after(first, LAST, "POST    b"), 3, 404, "no open unit of work");
  }

  @Test
  void badRequestsAreExplainedAndKept() throws JMSException {
    manager.mqsc("DEFINE PROCESS(BRIDGE.GONE) APPLTYPE(JAVA) APPLICID('com.example.Gone')");
    assertRefused(ASCII.message(context, "NOBODY  x"), 7, 410, "Define the process BRIDGE.NOBODY");
    assertRefused(ASCII.message(context, "CKBR    x"), 7, 410, "CKBR is not registered");
    assertRefused(ASCII.message(context, "/bin/sh x"), 7, 410, "a program's name");
    assertRefused(ASCII.message(context, "GONE"), 7, 410, "not on the plug-in path");
    assertRefused(ASCII.message(context, "POST    bug"), 5, 411, "ASRA: it threw an exception.");
    assertRefused(ASCII.message(context, "POST    astray"), 3, 413, "could not commit");
    assertRefused(request(ONLY, "UPPER   " + "x".repeat(32_768)), 3, 409, "has 32768 bytes");
    assertRefused(request(65_536, "UPPER"), 3, 408, "UOWControl 65536");
    assertRefused(context.createMapMessage(), 3, 409, "BytesMessage");
    ByteBuffer badVersion = ASCII.withHeader(ONLY, "UPPER").putInt(4, 9);
    assertRefused(ASCII.message(context, badVersion), 3, 407, "has Version 9");

    assertThat(outcomes).containsExactly("backed out bug", "backed out astray");
    assertThat(ASCII.text(ask(request(ONLY, "UPPER   " + "x".repeat(32_767))), 188))
        .isEqualTo("X".repeat(32_767));
  }

  @Test
  void aReplyThatCannotBeDeliveredIsADeadLetter() throws JMSException {
    send(ASCII.message(context, "POST    a"), "NO.SUCH.QUEUE");

    Message letter = take(DEAD);

    assertThat(letter.getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(2085);
    assertThat(ASCII.text(letter, 0)).isEqualTo("POST    a");
    assertDepth("LEDGER", 1);
  }

  private void register(String program, String script) throws IOException {
    Path file = Files.writeString(folder.resolve(program), "#!/bin/sh\n" + script + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
    manager.mqsc("DEFINE PROCESS(BRIDGE.%s) APPLICID('%s')".formatted(program, file));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void anExecutableTakesAndReturnsTheCommarea() throws IOException, JMSException {
    register("SHOUT", "exec tr a-z A-Z");
    register("SHORT", "printf $POSTERN_COMMAREA_LENGTH");
    register("FAIL", "exit 12");
    register("FLOOD", "exec yes");
    manager.mqsc("DEFINE PROCESS(BRIDGE.GONE) APPLICID('%s')".formatted(folder.resolve("gone")));

    assertThat(ASCII.text(ask(ASCII.message(context, "SHOUT   $(id); `id`")), 8))
        .isEqualTo("$(ID); `ID`");
    assertThat(ASCII.text(ask(ASCII.message(context, "SHORT   abc")), 8)).isEqualTo("3bc");
    assertRefused(ASCII.message(context, "FAIL    a"), 5, 411, "E012: it ended with status 12");
    assertRefused(ASCII.message(context, "FLOOD   a"), 5, 411, "OVFL");
    assertRefused(ASCII.message(context, "GONE    a"), 7, 410, "must be the path of an executable");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aProgramThatRunsTooLongIsEnded() throws IOException, JMSException {
    bridge.close();
    bridge = new ProgramBridge(factory).timeout(Duration.ofMillis(500)).start();
    register("STUCK", "exec sleep 600");

    assertRefused(ASCII.message(context, "STUCK   a"), 5, 411, "AICA");

    await()
        .atMost(PATIENCE)
        .until(
            () ->
                ProcessHandle.current()
                    .children()
                    .noneMatch(child -> child.info().command().orElse("").endsWith("sleep")));
  }
}
