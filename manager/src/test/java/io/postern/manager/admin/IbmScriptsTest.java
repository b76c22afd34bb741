package io.postern.manager.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** Scripts that were written for IBM MQ. */
class IbmScriptsTest extends Managed {
  @Test
  void aDumpLoadsWithoutAWarningAtEveryStart() throws IOException {
    restartWith(dump());
    restartWith(dump());

    assertThat(mqsc("DISPLAY QMGR DEADQ")).contains("DEADQ(PAY.DEAD)");
    assertThat(mqsc("DISPLAY QLOCAL(PAY.IN)")).contains("MAXDEPTH(7000)");
    assertThat(mqsc("DISPLAY SUB(*)")).contains("PAY.COPY").doesNotContain("broker");
    assertThat(mqsc("DISPLAY QUEUE(SYSTEM.*)"))
        .contains("SYSTEM.CHANNEL.INITQ")
        .doesNotContain("ADMIN.COMMAND", "CLUSTER");
    assertThat(mqsc(dump())).contains("Warnings: 0.");
  }

  @Test
  void aDumpWithOneLineToACommandDefinesTheSame() throws IOException {
    String oneLine = dump().replaceAll("(?m)^\\*.*\\R", "").replaceAll("\\+\\R\\s*", "");
    assertThat(mqsc(oneLine)).contains("Warnings: 0.");
    // The first run altered the templates, and REPLACE takes omitted attributes from those.
    mqsc(oneLine);

    assertThat(mqsc(dump())).doesNotContain(" created", " changed");
  }

  @Test
  void whatIsHarmlessOrTrueAlreadyPassesWithoutAWarning() {
    String script =
        """
        DEFINE QLOCAL(A) DISTL(YES) NOHARDENBO DEFREADA(YES) MONQ(HIGH) QDPHIEV(ENABLED)
        DEFINE CHANNEL(C) CHLTYPE(RCVR) TRPTYPE(TCP) COMPMSG(ZLIBFAST,RLE) MSGEXIT(' ',' ')
        DEFINE TOPIC(T) TOPICSTR('t') PMSGDLV(ALLDUR) NPMSGDLV(ALLDUR) USEDLQ(NO)
        ALTER QMGR SSLKEYR('C:\\MQ\\qmgrs\\A\\ssl\\key') MAXHANDS(5000) CERTVPOL(RFC5280)
        ALTER QLOCAL(SYSTEM.ADMIN.STATISTICS.QUEUE) MAXDEPTH(9)
        DEFINE QLOCAL(B) LIKE(SYSTEM.BROKER.DEFAULT.STREAM)
        ALTER QMODEL(SYSTEM.JMS.TEMPQ.MODEL) MAXDEPTH(9)
        ALTER CHANNEL(SYSTEM.AUTO.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('nobody')
        ALTER CHANNEL(SYSTEM.DEF.SERVER) CHLTYPE(SVR) MCAUSER('nobody')
        START CHANNEL(SYSTEM.DEF.AMQP)
        START LISTENER(L)
        DEFINE SERVICE(IDLE) CONTROL(MANUAL)
        CLEAR TOPICSTR('t') CLTRTYPE(RETAINED)
        DISPLAY QSTATUS(A) TYPE(QUEUE)
        DISPLAY SUB(*) SUBTYPE(ALL)
        ALTER QMGR MAXPROPL(104857600)
        DEFINE CHANNEL(Z) CHLTYPE(SVRCONN) PUTAUT(DEF)
        ALTER PROCESS(SYSTEM.DEFAULT.PROCESS) APPLTYPE(OS400)
        DEFINE SUB(S) TOPICOBJ(SYSTEM.BROKER.DEFAULT.STREAM) TOPICSTR('t') DEST(B)
        SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST(*MQADMIN) ACTION(REMOVE)
        SET CHLAUTH('SYSTEM.*') TYPE(ADDRESSMAP) ADDRESS('*') ACTION(REMOVE)
        DISPLAY CHSTATUS(SYSTEM.DEF.AMQP)
        REFRESH SECURITY TYPE(SSL)
        DELETE QLOCAL(A) AUTHREC(NO)
        DELETE CHANNEL(C) CHLTABLE(QMGR)
        """;
    assertThat(mqsc(script)).contains("Warnings: 0.");
  }

  @Test
  void whatChangesBehaviourIsRefusedWithTheAlternative() {
    eachRow(
        """
        ALTER QMGR CHAD(ENABLED) | DEFINE CHANNEL
        ALTER QMGR PARENT(HUB) | DESTQMGR
        ALTER QMGR PSMODE(DISABLED) | PUB(DISABLED)
        ALTER QMGR SSLKEYR('/keys/mine') | --key-store
        ALTER QMGR SSLFIPS(YES) | SSLCIPH
        ALTER QMGR SSLCRLNL(REVOKED) | SSLPEERMAP
        DEFINE QLOCAL(X) MAXFSIZE(100) | MAXDEPTH
        DEFINE QLOCAL(X) PROPCTL(NONE) | its sender
        DEFINE QLOCAL(X) QSGDISP(SHARED) | --replicas
        DEFINE QLOCAL(X) CUSTOM('CAPEXPRY(5) OTHER(1)') | Only CAPEXPRY
        DEFINE QLOCAL(X) TRPTYPE(TCP) | not an attribute
        DEFINE TOPIC(X) TOPICSTR('x') PMSGDLV(ALLAVAIL) | ALLDUR
        DEFINE TOPIC(X) TOPICSTR('x') USEDLQ(YES) | USEDLQ(NO)
        DEFINE TOPIC(X) TOPICSTR('x') MDURMDL(MINE) | SYSTEM.DURABLE.MODEL.QUEUE
        DEFINE SUB(X) TOPICSTR('x') DEST(Q) USERDATA('u') | DESTCORL
        DEFINE CHANNEL(X) CHLTYPE(SVRCONN) SCYEXIT('guard') | SET CHLAUTH
        DEFINE CHANNEL(X) CHLTYPE(SVRCONN) MCAUSER('*NOBODY') | NOACCESS
        DEFINE CHANNEL(X) CHLTYPE(RCVR) TRPTYPE(LU62) | TRPTYPE(TCP)
        DEFINE CHANNEL(X) CHLTYPE(SDR) LOCLADDR('127.0.0.1') | a route
        DEFINE CHANNEL(X) CHLTYPE(SVR) | SDR
        DEFINE CHANNEL(X) CHLTYPE(RQSTR) | RCVR
        DEFINE CHANNEL(X) CHLTYPE(MQTT) | AMQP
        DEFINE AUTHINFO(X) AUTHTYPE(OCSP) | SSLPEERMAP
        DEFINE SERVICE(X) CONTROL(QMGR) | trigger-monitor
        START SERVICE(X) | trigger-monitor
        DEFINE SUB('JMS:QM1:id:X') TOPICSTR('x') DESTCLAS(MANAGED) | Have the program subscribe
        ALTER SUB(SYSTEM.DEFAULT.SUB) DESTCLAS(MANAGED) | each SUB
        MOVE QLOCAL(X) TOQLOCAL(Y) | MOVE QMSG
        PURGE CHANNEL(X) | DELETE SUB
        SET POLICY(X) | SSLCIPH
        DEFINE QLOCL(X) | HELP
        """,
        (command, alternative) -> assertFails(command).withMessageContaining(alternative));

    assertThat(mqsc("DISPLAY DEFINITIONS")).doesNotContain("('X')", "(X)");
  }

  @Test
  void aRefusalShowsNoSecret() {
    assertFails("ALTER QMGR KEYRPWD('sesame')\nALTER QMGR SSLCRYP('token;sesame')")
        .withMessageContaining("Failed: 2.")
        .withMessageNotContaining("sesame");
  }

  @Test
  void aWarningSaysWhatWillNotWork() {
    eachRow(
        """
        DEFINE QLOCAL(SHARED) CLUSTER(SALES) | will not find each other's queues
        ALTER QMGR REPOS(SALES) | QREMOTE
        DEFINE CHANNEL(TO.ME) CHLTYPE(CLUSRCVR) | SDR and RCVR
        SUSPEND QMGR CLUSTER(SALES) | no clusters
        ALTER QMGR PERFMEV(ENABLED) STATQ(ON) | ignoring PERFMEV, STATQ. Postern writes no event
        DEFINE LISTENER(L) TRPTYPE(TCP) PORT(1415) | --port
        STOP LISTENER(L) | stays open
        ALTER CHANNEL(SYSTEM.DEF.AMQP) CHLTYPE(AMQP) MCAUSER('app') | SYSTEM.DEF.SVRCONN
        SET CHLAUTH(SYSTEM.DEF.AMQP) TYPE(BLOCKUSER) USERLIST('eve') | SYSTEM.DEF.SVRCONN
        DELETE CHANNEL(SYSTEM.DEF.SVRCONN) IGNSTATE(YES) | can still connect
        STOP CHANNEL(SYSTEM.DEF.SVRCONN) | can still connect
        ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MAXINST(0) | can still connect
        DEFINE SUB(CPU) TOPICSTR('$SYS/MQ/INFO/QMGR/A/Monitor/#') DEST(SHARED) | its metrics
        DEFINE SUB(TRACE) TOPICOBJ(SYSTEM.ADMIN.TOPIC) DEST(SHARED) | its metrics
        DISPLAY QCLUSTER(*) | no clusters
        DISPLAY CHSTATUS(*) XMITQ | not shown
        """,
        (command, advice) -> assertThat(mqsc(command)).contains(advice, "Warnings: 1."));

    assertThat(mqsc("DISPLAY QLOCAL(SHARED)")).contains("CURDEPTH(0)");
  }

  @Test
  void aCommandAboutASkippedChannelIsSkippedToo() {
    String script =
        """
        DEFINE CHANNEL(TO.HUB) CHLTYPE(CLUSSDR)
        START CHANNEL(TO.HUB)
        DISPLAY CHANNEL(TO.HUB)
        DISPLAY CHSTATUS(TO.HUB)
        DELETE CHANNEL(TO.HUB)
        """;
    assertThat(mqsc(script)).contains("START CHANNEL(TO.HUB) is skipped", "Warnings: 1.");
    assertFails("START CHANNEL(TO.HUB)").withMessageContaining("does not exist");
  }

  @Test
  void aRuleForASkippedAmqpChannelSaysThatItGuardsNothing() {
    String script =
        """
        DEFINE CHANNEL(DEVICES) CHLTYPE(AMQP)
        SET CHLAUTH(DEVICES) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)
        """;
    assertThat(mqsc(script)).contains("SET CHLAUTH(DEVICES) is skipped", "Warnings: 2.");
  }

  @Test
  void aManagedSubscriptionGetsAQueueOfItsOwnFromTheDurableModel() throws IOException {
    String script =
        """
        ALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) MAXDEPTH(77)
        DEFINE SUB('out') TOPICSTR('t') DESTCLAS(MANAGED) DEST(UNUSED) REPLACE
        DEFINE SUB(TWIN) LIKE('out') REPLACE
        """;
    restartWith(script);
    mqsc("DEFINE QALIAS(PUBLISH) TARGET(T) TARGTYPE(TOPIC)\nDEFINE TOPIC(T) TOPICSTR('t')");
    mqsc("PUT QMSG(PUBLISH) TEXT('news')");
    restartWith(script);

    assertThat(mqsc("DISPLAY QLOCAL('SYSTEM.MANAGED.DURABLE.out')"))
        .contains("MAXDEPTH(77)", "CURDEPTH(1)");
    assertThat(mqsc("DISPLAY QLOCAL(SYSTEM.MANAGED.DURABLE.TWIN)")).contains("CURDEPTH(1)");
    assertFails("DEFINE SUB(BAD) TOPICOBJ(TYPO) DESTCLAS(MANAGED)");
    assertThat(mqsc("DISPLAY QLOCAL(SYSTEM.MANAGED.*)")).doesNotContain("BAD");
  }

  @Test
  void aClientChannelLeavesTheServerChannelOfItsNameAlone() {
    String script =
        """
        DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN)
        DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)
        DELETE CHANNEL(APP) CHLTABLE(CLNTTBL)
        STOP CHANNEL(APP)
        """;
    assertThat(mqsc(script)).contains("CHANNEL(APP) created", "CHANNEL(APP) stopped");
  }

  @Test
  void aDefaultChannelCanBeStoppedWithoutBeingDefined() {
    mqsc("STOP CHANNEL(SYSTEM.DEF.RECEIVER)");

    assertThat(mqsc("DISPLAY CHSTATUS(SYSTEM.DEF.RECEIVER)")).contains("STATUS(STOPPED)");
  }

  @Test
  void ibmsSpellingsAreUnderstood() {
    assertThat(mqsc("DEFINE PROCESS(P) APPLTYPE(WINDOWSNT)\nDISPLAY PROCESS(P)"))
        .contains("APPLTYPE(WINDOWS)");
    assertThat(mqsc("DIS QMGR VERSION")).contains("VERSION(", "Warnings: 0.");
  }

  private static void eachRow(String table, BiConsumer<String, String> check) {
    table.lines().map(row -> row.split(" \\| ", 2)).forEach(row -> check.accept(row[0], row[1]));
  }

  private static String dump() throws IOException {
    try (InputStream in = requireNonNull(IbmScriptsTest.class.getResourceAsStream("dump.mqsc"))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
