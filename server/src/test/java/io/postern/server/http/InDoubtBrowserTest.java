package io.postern.server.http;

import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class InDoubtBrowserTest extends ConsoleInBrowser {
  @Test
  void aBranchIsAnnouncedShownDecidedAndForgotten() throws Exception {
    String id = served.prepare("KEPT", "aa");
    served.prepare("DROPPED", "bb");
    visit("queue/KEPT", "Messages");
    expectRow("Prepared", "payment");
    eventually(() -> assertThat(browser.texts("[href='#in-doubt'] output")).containsExactly("2"));
    browser.click("//a[@href='#in-doubt']");
    expectRow("7:AA:01", "Prepared", "booking", "KEPT");
    browser.click(inRow("7:AA:01", button("View")));
    expect("Sent to KEPT", id);
    press("Close");

    browser.click(inRow("7:AA:01", button("Commit…")));
    expect("1 message that it sent will be delivered");
    confirm("Commit");
    expectRow("7:AA:01", "Heuristic commit");
    browser.click(inRow("7:BB:01", button("Back out…")));
    expect("1 message that it sent will be discarded");
    confirm("Back out");
    expectRow("7:BB:01", "Heuristic rollback");
    assertThat(List.of(depth("KEPT"), depth("DROPPED"))).containsExactly(1, 0);

    browser.click(inRow("7:AA:01", button("Forget…")));
    confirm("Forget");
    expectColumn("Branch", "7:BB:01");
  }
}
