package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.security.PasswordHash;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;

/** What the start-up script's passwords do to changes that an operator has made since. */
class StartupPasswordsTest extends Managed {
  private static final String DEFINE = "DEFINE USER(ANN) ADMIN(YES) REPLACE ";
  private static final String OLD = cheap("old");

  private static String cheap(String password) {
    return "PWHASH('" + PasswordHash.of(password, 1) + "')";
  }

  private void start(String script) throws IOException {
    restartWith(
        "DEFINE AUTHINFO(QUICK) AUTHTYPE(IDPWOS) FAILDLAY(0)\nALTER QMGR CONNAUTH(QUICK)\n"
            + script);
  }

  private boolean admits(String password) {
    try {
      ManagerInternals.of(manager)
          .logInToAdminister("ANN", password, InetAddress.getLoopbackAddress());
      return true;
    } catch (Refusal refused) {
      return false;
    }
  }

  @Test
  void aRotationHoldsWhileTheOtherAttributesFollowTheScript() throws IOException {
    start(DEFINE + "PASSWORD('old')");
    mqsc("ALTER USER(ANN) " + cheap("rotated"));
    start(DEFINE + "PASSWORD('old') GROUPS('staff')");

    assertThat(admits("rotated")).isTrue();
    assertThat(admits("old")).isFalse();
    assertThat(mqsc("DISPLAY USER(ANN)")).contains("staff");
  }

  @Test
  void aPasswordThatIsChangedInTheScriptTakesEffect() throws IOException {
    start(DEFINE + OLD);
    mqsc("ALTER USER(ANN) " + cheap("rotated"));
    String edited = cheap("edited");
    start("DEFINE USER(ANN) ADMIN(YES) " + edited);
    assertThat(admits("rotated")).as("without REPLACE").isTrue();
    start(DEFINE + edited);
    assertThat(admits("edited")).isTrue();
    start(DEFINE + OLD);
    assertThat(admits("old")).isTrue();
  }

  @Test
  void aRotationHoldsAgainstSeveralCommands() throws IOException {
    String alter = "\nALTER USER(ANN) " + cheap("second");
    start(DEFINE + OLD + alter);
    mqsc("ALTER USER(ANN) " + cheap("rotated"));
    start(DEFINE + OLD + alter);
    assertThat(admits("rotated")).isTrue();
    start(DEFINE + cheap("edited") + alter);
    assertThat(admits("second")).isTrue();
  }

  @Test
  void aDeletedUserComesBackOnlyWithANewPassword() throws IOException {
    String alter = "\nALTER USER(ANN) GROUPS('staff')";
    start(DEFINE + OLD + alter);
    mqsc("DELETE USER(ANN)");
    start(DEFINE + OLD + alter);
    assertThat(ManagerInternals.of(manager).hasUsers()).isFalse();
    start(DEFINE + cheap("new") + alter);
    assertThat(admits("new")).isTrue();
  }

  @Test
  void aScriptThatDeletesItsUserCanDefineItAgain() throws IOException {
    start("DELETE USER(ANN)\n" + DEFINE + OLD);
    start("DELETE USER(ANN)\n" + DEFINE + OLD);
    assertThat(admits("old")).isTrue();
  }

  @Test
  void aSendersRotatedPasswordHoldsToo() throws IOException {
    String sender =
        "DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('127.0.0.1(1)') USERID('qm') REPLACE ";
    start(sender + "PASSWORD('old')");
    mqsc(sender + "PASSWORD('rotated')");
    start(sender + "PASSWORD('old')");
    assertThat(mqsc(sender + "PASSWORD('rotated')")).contains("is unchanged");
  }
}
