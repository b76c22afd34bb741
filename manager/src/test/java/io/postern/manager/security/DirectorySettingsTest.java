package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.Reason;
import org.junit.jupiter.api.Test;

/** AUTHINFO of type IDPWLDAP, as far as it needs no directory. */
class DirectorySettingsTest extends Guarded {
  private static final String DEFINE =
      "DEFINE AUTHINFO(A) AUTHTYPE(IDPWLDAP) CONNAME('localhost') BASEDNU('dc=shop') SHORTUSR('uid')";

  @Test
  void whatCannotWorkIsRefusedWithTheRemedy() {
    mqsc(DEFINE);
    """
    CONNAME('192.0.2.9') | Use SECCOMM(YES), or allow it with PLAINTXT(YES)
    SHORTUSR(' ') | it needs SHORTUSR
    SHORTUSR('uid)(cn') | the name of a field
    BASEDNU('people') | a distinguished name
    AUTHORMD(SEARCHGRP) | it needs BASEDNG
    AUTHORMD(SEARCHUSR) BASEDNG('dc=shop') | it needs FINDGRP
    ADMINGRP('admins') | Use AUTHORMD(SEARCHGRP)
    LDAPPWD('hush') | it needs LDAPUSER
    AUTHTYPE(IDPWOS) | CONNAME needs AUTHTYPE(IDPWLDAP)
    """
        .lines()
        .map(line -> line.split(" \\| ", -1))
        .forEach(
            row ->
                assertThat(run("ALTER AUTHINFO(A) " + row[0]).text())
                    .contains(row[1], "Failed: 1"));
  }

  @Test
  void itsPasswordIsNeverShownAndOutlivesADump() {
    mqsc(DEFINE + " LDAPUSER('cn=postern') LDAPPWD('hush')");
    String dump = mqsc("DISPLAY DEFINITIONS").replaceAll("(?m)^Commands read.*", "");

    assertThat(dump + mqsc("DISPLAY AUTHINFO(A)")).contains("cn=postern").doesNotContain("hush");
    mqsc(dump);
    assertThat(mqsc("ALTER AUTHINFO(A) LDAPPWD('hush')")).contains("is unchanged");
    assertThat(mqsc("DISPLAY AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)")).doesNotContain("BASEDNU");
  }

  @Test
  void aDirectoryThatIsNotSetUpLetsInOnlyDefinedUsers() throws InterruptedException {
    mqsc("ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP)");

    assertRefused(from(HERE).greet("", "", ""), Reason.NOT_AUTHORIZED, "are needed");
    assertRefused(from(HERE).greet("ann", PASSWORD, ""), Reason.Q_MGR_NOT_AVAILABLE, "directory");
    defineUsers("ann");
    loggedIn("ann");
  }
}
