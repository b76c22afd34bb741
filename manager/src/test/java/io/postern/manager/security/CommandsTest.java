package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.session.Administration;
import io.postern.transport.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The security commands as scripts use them, with those of docs/security.md as the example. */
class CommandsTest extends Guarded {
  private static String manual() throws IOException {
    return Pattern.compile("(?s)```mqsc\\R(.*?)```")
        .matcher(Files.readString(Path.of("../docs/security.md")))
        .results()
        .map(block -> block.group(1))
        .collect(Collectors.joining())
        .replaceAll(
            "(USER\\('\\w+'\\).*)PASSWORD\\('.*?'\\)",
            "$1PWHASH('" + PasswordHash.of(PASSWORD, 1) + "')");
  }

  private String dump() {
    return mqsc("DISPLAY DEFINITIONS").replaceAll("(?m)^(\\*|Commands read).*\\R", "");
  }

  @Test
  void aScriptThatCountsOnMqmIsWarned() {
    String rule = "SET CHLAUTH(ADM) TYPE(USERMAP) CLNTUSER('admin') MCAUSER('mqm')";

    assertThat(mqsc(rule)).contains("warning: MCAUSER('mqm')", "DEFINE USER('mqm') ADMIN(YES)");
    assertThat(mqsc("DEFINE CHANNEL(ADM) CHLTYPE(SVRCONN) MCAUSER('mqm')"))
        .contains("warning: MCAUSER");
    assertThat(mqsc("DEFINE USER(ANN) GROUPS('mqm')")).contains("warning: the group mqm");

    mqsc("DEFINE USER('mqm') ADMIN(YES)");
    assertThat(mqsc(rule)).contains("Warnings: 0");
  }

  @Test
  void aPasswordThatIsRequiredBeforeAnyUserExistsPointsToDefineUser() throws InterruptedException {
    mqsc("SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL) CHCKCLNT(REQUIRED)");

    assertRefused(from(HERE).greet("app", PASSWORD, ""), Reason.NOT_AUTHORIZED, "DEFINE USER");
  }

  @Test
  void theManualRunsAndCanBeAppliedAtEveryStart() throws IOException {
    String script = manual();
    assertThat(mqsc(script)).contains("Warnings: 0");
    String before = dump();
    assertThat(before)
        .contains("SET AUTHREC", "SET CHLAUTH", "CHCKAUTH(ENABLED)")
        .doesNotContain("pbkdf2", "PASSWORD");
    stop();
    start();
    assertThat(dump()).isEqualTo(before);
    Administration.ScriptResult again =
        loop.ask((core, answer) -> core.mqsc().runAtStart(script, answer));
    assertThat(again.text())
        .contains("Failed: 0. Warnings: 0")
        .doesNotContain("created", " set to ");
    assertThat(dump()).isEqualTo(before);
  }

  @Test
  void aDumpRebuildsTheRecords() throws IOException {
    mqsc(manual());
    mqsc("SET AUTHREC PROFILE('it''s') OBJTYPE(QUEUE) GROUP('a b') AUTHRMV(ALL)");
    String dump = dump();
    stop();
    folder = folder.resolve("second");
    start();
    mqsc(dump);
    assertThat(dump()).isEqualTo(dump);
  }

  @Test
  void recordsAreChangedAndDeletedAndEnforcementStays() throws InterruptedException {
    defineUsers("ann", "bob");
    String record = " AUTHREC PROFILE('A.*') OBJTYPE(QUEUE) PRINCIPAL('ann') ";
    mqsc("SET" + record + "AUTHADD(PUT,GET)\nSET" + record + "AUTHRMV(PUT) AUTHADD(BROWSE)");
    assertThat(mqsc("DISPLAY AUTHREC PRINCIPAL('ann') OBJTYPE(QUEUE)"))
        .contains("AUTHLIST(BROWSE,GET)");
    assertThat(mqsc("DELETE" + record + "\nDISPLAY AUTHREC")).contains("found nothing");
    assertRefused(
        from(FAR).greet("ann", PASSWORD, ""), Reason.NOT_AUTHORIZED, "No CONNECT authority");
    assertThat(mqsc("SET" + record + "AUTHADD(PUT)\nDELETE USER('ann')\nDISPLAY AUTHREC"))
        .contains("found nothing");
  }

  @Test
  void whatCannotBeEnforcedAsWrittenIsRefused() {
    String before = dump();
    """
    SET AUTHREC PROFILE(A) OBJTYPE(QUEUE) AUTHADD(PUT)
    SET AUTHREC PROFILE(A) OBJTYPE(QUEUE) GROUP(G) AUTHADD(PUTT)
    SET AUTHREC PROFILE('A**') OBJTYPE(QUEUE) GROUP(G) AUTHADD(PUT)
    SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('*.example.com') USERSRC(NOACCESS)
    SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('*')
    SET CHLAUTH(C) TYPE(BLOCKADDR) ADDRLIST('10.*')
    SET CHLAUTH(C) TYPE(SSLPEERMAP) SSLPEER('SERIALNUMBER=1') MCAUSER(U)
    SET CHLAUTH(C) TYPE(BLOCKUSER) USERLIST(U) ADDRESS('10.*')
    DEFINE AUTHINFO(A) AUTHTYPE(IDPWLDAP) CONNAME('directory')
    DEFINE AUTHINFO(A) AUTHTYPE(IDPWOS) AUTHENMD(PAM)
    DEFINE CHANNEL(C) CHLTYPE(SVRCONN) SSLCIPH(NULL_MD5)
    DEFINE CHANNEL(C) CHLTYPE(SVRCONN) SSLPEER('CN=a')
    ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.OCSP)
    """
        .lines()
        .forEach(command -> assertThat(run(command).failures()).as(command).isOne());
    assertThat(dump()).isEqualTo(before);
  }
}
