package io.postern.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class OtherOriginBrowserTest extends ConsoleInBrowser {
  /** Another port is the hardest case: it is the same site, so the browser offers the cookie. */
  @Test
  void anotherOriginCanNeitherDriveNorReadNorFrameIt() throws IOException {
    String console = served.web.url();
    String key = browser.run("return localStorage.getItem('postern-key')");
    String attempt =
        """
        const [base, key, name] = arguments;
        const body = JSON.stringify({ script: `DEFINE QLOCAL(${name})` });
        const headers = { 'Content-Type': 'application/json', 'X-Postern-Key': key };
        const tell = (path, options) => fetch(base + path, { credentials: 'include', ...options })
          .then((answer) => answer.ok, () => false);
        return Promise.all([
          tell('/api/mqsc', { method: 'POST', body, headers }),
          tell('/api/mqsc', { method: 'POST', body, mode: 'no-cors' }),
          tell('/api/queues', { headers }),
          tell('/metrics', {}),
        ]).then(String);
        """;
    assertThat(browser.run(attempt, console, key, "OURS")).isEqualTo("true,false,true,true");
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(("<iframe src=" + console + "></iframe>").getBytes(UTF_8));
          }
        });
    other.start();
    try {
      browser.open("http://127.0.0.1:" + other.getAddress().getPort());
      assertThat(browser.run(attempt, console, key, "THEIRS")).isEqualTo("false,false,false,false");
      assertThat(mqsc("DISPLAY QLOCAL(*)")).contains("OURS").doesNotContain("THEIRS");
      browser.enterFrame();
      assertThat(browser.run("return location.href")).doesNotStartWith(console);
    } finally {
      other.stop(0);
    }
  }
}
