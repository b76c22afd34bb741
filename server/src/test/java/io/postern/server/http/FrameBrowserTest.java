package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import io.postern.manager.security.PasswordHash;
import io.postern.server.testing.Ports;
import java.io.IOException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What surrounds every page: logins, roles, and a queue manager that does not answer. */
class FrameBrowserTest extends ConsoleInBrowser {
  private final int port = Ports.reserve();

  @Override
  Served serve() throws IOException {
    return new Served(QueueManager.builder("QM1").data(folder).listen(0).start(), port);
  }

  @BeforeEach
  void logInByToken() throws IOException {
    logIn("", served.token());
  }

  private void define(String user, String password, String admin) {
    mqsc(
        "DEFINE USER('%s') PWHASH('%s') ADMIN(%s) REPLACE"
            .formatted(user, PasswordHash.of(password, 1), admin));
  }

  @Test
  void aLogoutNeedsNoReasonAndAWrongPasswordGetsOne() throws IOException {
    press("Log out");
    expect("Password or token");
    assertThat(browser.texts(".notice")).isEmpty();
    browser.type(PASSWORD, "wrong" + ENTER);
    expect("password is wrong");
    browser.screenshot("login");
  }

  @Test
  void aRestartIsGivenAsTheReasonForANewLoginWhichReturnsToThePage() throws IOException {
    visit("triggers", "No queue has TRIGGER.");
    served.close();
    expect("The queue manager is not answering.");
    served = serve();
    expect("Password or token", "The queue manager has restarted");
    browser.type(PASSWORD, served.token() + ENTER);
    expect("No queue has TRIGGER.");
  }

  @Test
  void aChangedPasswordIsGivenAsTheReasonForANewLogin() {
    define("ada", "old", "YES");
    logIn("ada", "old");
    visit("mqsc", "Shift+Enter", "ada");
    define("ada", "new", "YES");
    expect("Password or token", "your login is now refused");
  }

  @Test
  void aFrozenQueueManagerIsShownInViewUntilItAnswersAgain() {
    mqsc(numbered("DEFINE QLOCAL(ROW", 40).stream().collect(Collectors.joining(")\n", "", ")")));
    visit("queues", "Messages queued", "ROW139");
    browser.run("scrollTo(0, document.body.scrollHeight); return ''");
    whileFrozen(
        () -> {
          expect("The queue manager is not answering.", "This page is as it was at");
          assertThat(browser.inView("h1")).isFalse();
          assertThat(browser.inView("main > .notice")).isTrue();
          assertThat(browser.texts(".stale")).hasSize(1);
        });
    eventually(() -> assertThat(browser.text()).doesNotContain("not answering"));
  }

  @Test
  void aReadOnlyUserSeesStatusAndIsOfferedNoAction() {
    mqsc("DEFINE QLOCAL(WATCHED)");
    define("watcher", "eyes", "READONLY");
    visit("queue/WATCHED", "Send a message…", "Delete all…", "Start tracing");
    logIn("watcher", "eyes");
    visit("queue/WATCHED", "watcher, read-only", "Depth", "Nobody has it open.", "2035");
    assertThat(browser.texts("main button")).containsExactly("Browse");
    visit("mqsc", "Shift+Enter");
    browser.type(
        "//textarea", "DISPLAY QSTATUS(WATCHED)" + ENTER + "DELETE QLOCAL(WATCHED)" + ENTER);
    expect("CURDEPTH(0)", "2035");
    assertThat(mqsc("DISPLAY QLOCAL(*)")).contains("WATCHED");
  }
}
