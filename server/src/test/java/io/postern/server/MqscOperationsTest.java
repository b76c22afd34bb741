package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.MqscException;
import io.postern.manager.QueueManager;
import io.postern.manager.security.Identity;
import io.postern.manager.security.PasswordHash;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.BranchId;
import io.postern.transport.net.Url;
import jakarta.jms.JMSContext;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MQSC on a queue manager that has messages, clients and users. */
class MqscOperationsTest {
  @TempDir Path folder;
  private QueueManager manager;

  @BeforeEach
  void start() throws IOException {
    manager = QueueManager.builder("OPS").data(folder).listen(0).start();
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  @Test
  void aStartUpScriptKeepsMessagesHoweverItIsWritten() throws IOException {
    String script =
        """
        DELETE QLOCAL(OLD)
        DELETE QLOCAL(A) PURGE
        DEFINE QLOCAL(A) MAXDEPTH(5)
        ALTER QLOCAL(A) MAXDEPTH(6)
        CLEAR QLOCAL(A)
        DEFINE QLOCAL(X) REPLACE
        ALTER QLOCAL(X) USAGE(XMITQ)
        """;
    restartWith(script);
    send("A");
    send("queue://X/FAR");
    restartWith(script);

    assertThat(manager.mqsc("DIS QL(A)")).contains("CURDEPTH(1)", "MAXDEPTH(6)");
    assertThat(manager.mqsc("DIS QL(X)")).contains("CURDEPTH(1)", "USAGE(XMITQ)");
    assertThatThrownBy(() -> restartWith("ALTER QLOCAL(TYPO) MAXDEPTH(1)"))
        .hasMessageContaining("line 1: error");
  }

  @Test
  void messagesGoOnlyWhenThatIsAskedFor() {
    send("A");
    assertFails("DELETE QLOCAL(A)", "Add PURGE");
    assertFails("DELETE QLOCAL(A) PURGE(NO)", "takes no value");
    assertFails("ALTER QLOCAL(A) USAGE(XMITQ)", "holds messages");
    assertThat(manager.mqsc("CLEAR QL(A)\nDIS QS(A)")).contains("of 1 message.", "CURDEPTH(0)");

    send("A");
    try (JMSContext context = connect()) {
      context.createConsumer(context.createQueue("A"));
      assertThat(manager.mqsc("DIS QS(*) WHERE(IPPROCS GT 0)")).contains("QUEUE(A)");
      assertFails("DELETE QLOCAL(A) PURGE", "1 consumer or channel and 0 uncommitted messages");
    }
    assertThat(manager.mqsc("DELETE QLOCAL(A) PURGE")).contains("with 1 message.");
  }

  @Test
  void subscriptionsAreToldApartByClient() {
    for (String client : List.of("one", "two")) {
      try (JMSContext context = connect()) {
        context.setClientID(client);
        context.createDurableConsumer(context.createTopic("prices"), "watch");
        context.createTemporaryQueue();
        assertThat(manager.mqsc("DISPLAY DEFINITIONS").split("DEFINE ")).hasSize(3);
      }
    }
    assertFails("DELETE SUB('watch')", "add CLIENTID");

    assertThat(manager.mqsc("DELETE SUB('watch') CLIENTID('one')\nDISPLAY SUB(*)"))
        .contains("CLIENTID(two)", "TOPICSTR(prices)", "DURABLE(YES)")
        .doesNotContain("CLIENTID(one)");
  }

  @Test
  void aConnectionCanBeStopped() throws IOException {
    try (OperatorConnection other = login(Identity.TOKEN_USER, token())) {
      manager.mqsc("STOP " + manager.mqsc("DISPLAY CONN(*)").split(" ", -1)[0]);

      await().until(() -> manager.mqsc("DISPLAY CONN(*)").contains("found nothing"));
      assertThatThrownBy(() -> other.run("PING QMGR")).hasMessageContaining("operator stopped");
    }
  }

  @Test
  void aPreparedBranchCanBeCompleted() throws XAException {
    Xid xid = new BranchId(7, "aa", "bb");
    try (XAJMSContext context = new PosternXAConnectionFactory(manager.url()).createXAContext()) {
      XAResource resource = context.getXAResource();
      resource.start(xid, XAResource.TMNOFLAGS);
      context.createProducer().send(context.createQueue("A"), "payment");
      resource.end(xid, XAResource.TMSUCCESS);
      resource.prepare(xid);
      assertThat(manager.mqsc("DISPLAY XA(*)")).contains("XA(7:AA:BB)", "STATE(PREPARED)");
      assertFails("RESOLVE XA(7:AA:BB) ACTION(FORGET)", "STATE(PREPARED)");

      manager.mqsc("RESOLVE XA(7:AA:BB) ACTION(COMMIT)");

      assertFails("RESOLVE XA(7:AA:BB) ACTION(BACKOUT)", "STATE(HEURISTIC_COMMIT)");
      assertThatThrownBy(() -> resource.rollback(xid))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURCOM);
    }
    assertThat(manager.mqsc("RESOLVE XA(7:AA:BB) ACTION(FORGET)\nDIS XA(*)\nDIS QS(A)"))
        .contains("found nothing", "CURDEPTH(1)");
  }

  @Test
  void aQueueIsNotEmptiedUnderAPreparedBranch() throws IOException, XAException {
    send("FROM");
    Xid xid = new BranchId(7, "aa", "bb");
    try (XAJMSContext context = new PosternXAConnectionFactory(manager.url()).createXAContext()) {
      XAResource resource = context.getXAResource();
      resource.start(xid, XAResource.TMNOFLAGS);
      String body =
          context.createConsumer(context.createQueue("FROM")).receiveBody(String.class, 60_000);
      context.createProducer().send(context.createQueue("TO"), body);
      resource.end(xid, XAResource.TMSUCCESS);
      resource.prepare(xid);
    }
    for (int starts = 0; starts < 2; starts++) {
      assertFails("CLEAR QLOCAL(FROM)\nDELETE QLOCAL(TO) PURGE", "Failed: 2");
      restartWith("");
    }
    assertThat(manager.mqsc("RESOLVE XA(7:AA:BB) ACTION(COMMIT)\nDELETE QL(FROM)\nCLEAR QL(TO)"))
        .contains("cleared of 1");
  }

  @Test
  void aPasswordIsKeptOnlyAsItsHash() throws IOException {
    String user = "DEFINE USER('ann') PASSWORD('sesame') ADMIN(YES) REPLACE\n";

    assertThat(manager.mqsc(user + user + "DISPLAY USER('ann')\nDISPLAY DEFINITIONS"))
        .containsSubsequence("created", "unchanged", "ADMIN(YES)")
        .doesNotContain("sesame", "pbkdf2");
    try (OperatorConnection ann = login("ann", "sesame")) {
      assertThat(ann.run("PING QMGR").body()).isEqualTo("QMGR(OPS) is running.\n");
    }
    manager.close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        try (var in = Files.newInputStream(file)) {
          assertThat(new String(in.readNBytes(1 << 22), "ISO-8859-1").contains("sesame")).isFalse();
        }
      }
    }
  }

  @Test
  void onlyTheTokenOrAnAdministratorMayAdminister() {
    assertRefused("", "", "needs the token");
    assertRefused(Identity.TOKEN_USER, "stale", "is wrong");
    manager.mqsc(
        "DEFINE USER('bob') PWHASH('%s')\nDEFINE USER('new') ADMIN(YES)"
            .formatted(PasswordHash.of("sesame", 1)));
    assertRefused("bob", "sesame", "ADMIN(YES)");
    assertRefused("new", "", "is wrong");
    assertFails("DISPLAY QUEUE(INTRUDER)", "does not exist");
  }

  private void assertRefused(String user, String password, String cause) {
    assertThatThrownBy(
            () -> {
              try (OperatorConnection connection = login(user, password)) {
                connection.run("DEFINE QLOCAL(INTRUDER)");
              }
            })
        .hasMessageContainingAll(cause, "2035");
  }

  private OperatorConnection login(String user, String password) throws IOException {
    return OperatorConnection.open(Url.parse(manager.url()), user, password, "postern");
  }

  private String token() throws IOException {
    return manager.dataFolder().access().orElseThrow().token();
  }

  private void restartWith(String script) throws IOException {
    manager.close();
    manager = QueueManager.builder("OPS").data(folder).listen(0).mqsc(script).start();
  }

  private JMSContext connect() {
    return new PosternConnectionFactory(manager.url()).createContext();
  }

  private void send(String queue) {
    try (JMSContext context = connect()) {
      context.createProducer().send(context.createQueue(queue), "payment");
    }
  }

  private void assertFails(String script, String cause) {
    assertThatThrownBy(() -> manager.mqsc(script))
        .isInstanceOf(MqscException.class)
        .hasMessageContaining(cause);
  }
}
