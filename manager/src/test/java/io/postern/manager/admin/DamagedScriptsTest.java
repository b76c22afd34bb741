package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.MqscException;
import io.postern.manager.mqsc.Statements;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No script, however damaged, may stop a queue manager or leave it unable to start. */
class DamagedScriptsTest extends Managed {
  private static final long SEED = Long.getLong("postern.seed", 1414);

  /** None has a CONNAME, so nothing is ever dialled. */
  private static final List<String> COMMANDS =
      """
      DEFINE QLOCAL(A) MAXDEPTH(5) USAGE(XMITQ) NOSHARE BOQNAME(B) REPLACE
      DEFINE QLOCAL(B) TRIGGER TRIGTYPE(DEPTH) INITQ(A) PROCESS(P) TRIGSEL('n > 1') REPLACE
      DEFINE QLOCAL(C) LIKE(SYSTEM.DEFAULT.LOCAL.QUEUE) RDLVDLY(AUTO) DISTL(NO)
      DEFINE QALIAS(C) TARGET(T) TARGTYPE(TOPIC) REPLACE
      DEFINE QREMOTE(R) RNAME(B) RQMNAME(FAR) XMITQ(A) REPLACE
      DEFINE QMODEL(M) DEFTYPE(PERMDYN) REPLACE
      DEFINE TOPIC(T) TOPICSTR('a/b') PUB(DISABLED) REPLACE
      DEFINE PROCESS(P) APPLICID('run') REPLACE
      DEFINE CHANNEL(C) CHLTYPE(RCVR) BATCHSZ(5) REPLACE
      DEFINE CHANNEL(C) CHLTYPE(SVRCONN) MAXINST(0) REPLACE
      DEFINE USER(U) ADMIN(YES) REPLACE
      ALTER CHANNEL(SYSTEM.DEF.SENDER) CHLTYPE(SDR) XMITQ(A) HBINT(0)
      ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) GET(DISABLED) MAXMSGL(0)
      ALTER QLOCAL(A) USAGE(NORMAL) TRIGGER INITQ(A)
      ALTER QMGR DEADQ(B) DEFXMITQ(A) TRIGINT(0) MAXHOPS(1) AUTODEFQ(DISABLED)
      DELETE QLOCAL(A) PURGE
      DELETE QLOCAL(B)
      DELETE QALIAS(C)
      DELETE QLOCAL(SYSTEM.DEAD.LETTER.QUEUE)
      DELETE CHANNEL(C) IGNSTATE(YES)
      DELETE SUB(S) CLIENTID(X)
      CLEAR QLOCAL(B)
      DISPLAY QUEUE(*) TYPE(QLOCAL) WHERE(CURDEPTH GE 0) DESCR
      DISPLAY QSTATUS(A) ALL
      DISPLAY CHSTATUS(*) CURRENT
      DISPLAY CONN(*)
      DISPLAY QMGR
      DISPLAY DEFINITIONS
      START CHANNEL(C)
      START CHANNEL(SYSTEM.DEF.SENDER)
      STOP CHANNEL(C) MODE(FORCE) STATUS(INACTIVE)
      PING CHANNEL(C)
      RESET CHANNEL(C) SEQNUM(7)
      RESOLVE CHANNEL(C) ACTION(COMMIT)
      RESOLVE XA(1:AA:BB) ACTION(BACKOUT)
      STOP CONN(0)
      REFRESH SECURITY
      REFRESH SECURITY(*) TYPE(SSL)
      SET AUTHREC PROFILE('A.**') OBJTYPE(QUEUE) GROUP('g','h') AUTHADD(PUT,ALLMQI) AUTHRMV(ALL)
      DELETE AUTHREC PROFILE('A.**') OBJTYPE(QUEUE) GROUP('g')
      SET CHLAUTH('C*') TYPE(SSLPEERMAP) SSLPEER('CN=a*,O=b') ADDRESS('10.1-3.*') MCAUSER(U)
      SET CHLAUTH(*) TYPE(BLOCKADDR) ADDRLIST('10.*','fd00::1') WARN(YES) ACTION(REPLACE)
      SET CHLAUTH(*) TYPE(BLOCKADDR) ADDRLIST('10.*') ACTION(REMOVE)
      DEFINE AUTHINFO(A) AUTHTYPE(IDPWOS) CHCKCLNT(REQDADM) FAILDLAY(1) REPLACE
      DISPLAY AUTHREC OBJTYPE(QUEUE)
      DISPLAY CHLAUTH(*) ALL
      """
          .lines()
          .toList();

  private static final List<String> DEBRIS =
      List.of("", "(", ")", "()", "'", "''", "*", "+\n", "%s", "\u001b", "é", "-1", "9".repeat(30));

  private final Random random = new Random(SEED);

  @Test
  void everyCommandIsAnsweredAndTheResultSurvivesARestart() throws IOException {
    System.out.println("postern.seed=" + SEED);
    for (int round = 0; round < 60; round++) {
      String script =
          Stream.generate(this::damaged).limit(100).collect(Collectors.joining("\n", "", "\n"));
      assertThat(output(script))
          .as(script)
          .doesNotContain("\u001b")
          .containsPattern("Commands read: " + Statements.of(script).size() + "\\. .*\n$");
    }
    String dump = mqsc("DISPLAY DEFINITIONS");
    manager.close();
    manager = builder().start();
    assertThat(mqsc("DISPLAY DEFINITIONS")).isEqualTo(dump);

    manager.close();
    String script = dump.replaceFirst("Commands read.*", "");
    manager = builder().data(folder.resolve("copy")).mqsc(script).start();
    assertThat(mqsc("DISPLAY DEFINITIONS")).isEqualTo(dump);
  }

  private String output(String script) {
    try {
      return mqsc(script);
    } catch (MqscException failed) {
      return failed.getMessage();
    }
  }

  private String damaged() {
    List<String> words = words();
    for (int faults = random.nextInt(3); faults > 0; faults--) {
      String other = random.nextBoolean() ? pick(words()) : pick(DEBRIS);
      words.set(random.nextInt(words.size()), other);
    }
    return String.join("", words);
  }

  private List<String> words() {
    return new ArrayList<>(List.of(pick(COMMANDS).split("(?=[ ()])|(?<=[ ()])")));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
