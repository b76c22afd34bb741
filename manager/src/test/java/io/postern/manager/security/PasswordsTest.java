package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.session.Administration.ScriptResult;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.frame.ManagerFrame.Welcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two passwords during a rotation, and passwords from files. */
class PasswordsTest extends Guarded {
  @TempDir Path secrets;

  /** Each check comes from a new address, so that none is throttled. */
  private int address;

  private List<String> accepted(String... passwords) throws InterruptedException {
    List<String> accepted = new ArrayList<>();
    for (String password : passwords) {
      if (from("192.0.2." + ++address).greet("shop", password, "") instanceof Welcome) {
        accepted.add(password);
      }
    }
    return accepted;
  }

  private static String command(String verb, String password, String more) {
    return "%s USER('shop') PWHASH('%s') %s".formatted(verb, PasswordHash.of(password, 1), more);
  }

  private String atStart(String script) {
    ScriptResult result = loop.ask((core, answer) -> core.mqsc().runAtStart(script, answer));
    assertThat(result.failures()).as(result.text()).isZero();
    return result.text();
  }

  @Test
  void bothPasswordsWorkUntilTheRotationEnds() throws InterruptedException {
    mqsc(command("DEFINE", "one", ""));
    mqsc(command("ALTER", "two", "KEEPOLD(YES)"));
    mqsc("ALTER USER('shop') GROUPS('apps')");

    assertThat(accepted("one", "two", "other")).containsExactly("one", "two");
    assertThat(mqsc("DISPLAY USER('shop')\nDISPLAY DEFINITIONS"))
        .contains("KEEPOLD(YES)")
        .doesNotContain("pbkdf2");

    mqsc("ALTER USER('shop') KEEPOLD(NO)");
    assertThat(accepted("one", "two")).containsExactly("two");
    assertThat(mqsc("ALTER USER('shop') KEEPOLD(YES)")).contains("keeps no password");
    assertThat(accepted("one", "two")).containsExactly("two");
  }

  @Test
  void onlyTheLastPasswordIsKeptAndOnlyOnRequest() throws InterruptedException {
    mqsc(command("DEFINE", "one", ""));
    mqsc(command("ALTER", "two", "KEEPOLD(YES)"));
    mqsc(command("ALTER", "three", "KEEPOLD(YES)"));
    assertThat(accepted("one", "two", "three")).containsExactly("two", "three");

    mqsc(command("ALTER", "four", ""));
    assertThat(accepted("two", "three", "four")).containsExactly("four");
    assertThat(run("ALTER USER('shop') OLDHASH('x')").text()).contains("OLDHASH cannot be set");
  }

  @Test
  void aRestartWithTheFirstScriptLeavesARotationAlone() throws Exception {
    String script = command("DEFINE", "one", "REPLACE");
    atStart(script);
    mqsc(command("ALTER", "two", "KEEPOLD(YES)"));

    stop();
    start();
    atStart(script);

    assertThat(accepted("one", "two")).containsExactly("one", "two");
  }

  @Test
  @Tag("long")
  void aChangedPasswordFileTakesEffectAtTheNextStart() throws Exception {
    Path file = Files.writeString(secrets.resolve("shop"), "\uFEFFfirst é\r\n");
    String script = "DEFINE USER('shop') PWDFILE('%s') KEEPOLD(YES) REPLACE".formatted(file);
    assertThat(atStart(script + "\nDEFINE QLOCAL(NEXT)")).containsOnlyOnce("QLOCAL(NEXT) created");

    Files.writeString(file, "second\n");
    stop();
    start();
    atStart(script);

    assertThat(accepted("first é", "second")).hasSize(2);
  }

  @Test
  void aPasswordFileThatCannotBeUsedIsNamed() throws IOException {
    String define = "DEFINE USER('shop') PWDFILE('%s')";
    Path empty = Files.writeString(secrets.resolve("empty"), "\n");
    Path utf16 = Files.write(secrets.resolve("utf16"), new byte[] {-1, -2, 'a', 0});

    assertThat(run(define.formatted(empty)).text()).contains("empty, which is empty");
    assertThat(run(define.formatted(utf16)).text()).contains("utf16 is not UTF-8");
    assertThat(run(define.formatted(secrets)).text()).contains("not a plain file");
    assertThat(run(define.formatted(secrets.resolve("none"))).text()).contains("cannot be read");
    assertThat(run(define.formatted(empty) + " PASSWORD('x')").text()).contains("not both");
    assertThat(run("DEFINE QLOCAL(Q) PWDFILE('x')").text()).contains("has no password");
    assertThat(mqsc("DISPLAY USER(*)")).contains("found nothing");
  }

  @Test
  void onlyTheOwnerOfTheDataFolderMayNameAFile() throws Exception {
    Path file = Files.writeString(secrets.resolve("partner"), "hush");
    Administer define =
        new Administer(
            2,
            "DEFINE CHANNEL(S) CHLTYPE(SDR) CONNAME('localhost') XMITQ(X) USERID(U) PWDFILE('%s')"
                .formatted(file));
    defineUsers("root");
    mqsc("ALTER USER('root') ADMIN(YES)");
    Caller owner = from(HERE);
    owner.greet(Identity.TOKEN_USER, TOKEN, "");

    assertThat(((Transcript) loggedIn("root").ask(define)).text()).contains("needs the token");
    assertThat(((Transcript) owner.ask(define)).failures()).isZero();
    assertThat(mqsc("ALTER CHANNEL(S) PASSWORD('hush')")).contains("is unchanged");
  }
}
