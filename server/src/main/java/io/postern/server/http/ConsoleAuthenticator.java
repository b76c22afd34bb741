package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import io.postern.manager.definition.Choices.Role;
import io.postern.manager.internal.ManagerInternals;
import io.postern.server.http.ConsoleSessions.Session;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Authenticates HTTP requests, through the queue manager. Any thread may call it. */
final class ConsoleAuthenticator {
  static final String KEY_HEADER = "X-Postern-Key";
  static final int MAX_LOGIN_BYTES = 8 * 1024;
  private static final Logger LOG = LoggerFactory.getLogger(ConsoleAuthenticator.class);

  private final ConsoleSessions sessions = new ConsoleSessions(System::nanoTime);
  private final ManagerInternals manager;

  /** The cookie's name has the port, so that consoles on one host do not log each other out. */
  private final String cookiePrefix;

  ConsoleAuthenticator(ManagerInternals manager, int port) {
    this.manager = manager;
    cookiePrefix = "postern-" + port + "=";
  }

  WebResponse logIn(WebRequest request) throws IOException {
    Fields fields = request.fields(MAX_LOGIN_BYTES);
    String user = fields.text("user");
    String password = fields.text("password");
    Credentials credentials =
        user.isEmpty() ? Credentials.ofToken(password) : new Credentials(user, password);
    requireOperator(credentials, request);
    LOG.info(
        "Logged in to the console: {} from {}",
        credentials.user(),
        request.peer().getHostAddress());
    Session session = sessions.open(credentials);
    return WebResponse.json(Map.of("key", session.key()))
        .with("Set-Cookie", cookie(session.cookie(), request));
  }

  WebResponse logOut(WebRequest request) {
    sessions.close(request.header(KEY_HEADER));
    return WebResponse.json(Map.of()).with("Set-Cookie", cookie("; Max-Age=0", request));
  }

  private String cookie(String value, WebRequest request) {
    String secure = request.secure() ? "; Secure" : "";
    return cookiePrefix + value + "; Path=/api; HttpOnly; SameSite=Strict" + secure;
  }

  /** Checks the credentials anew, so that a session ends with its user's password or authority. */
  Operator authenticateSession(WebRequest request) {
    String cookie =
        Arrays.stream(request.header("Cookie").split(";", -1))
            .map(String::strip)
            .filter(pair -> pair.startsWith(cookiePrefix))
            .findFirst()
            .map(pair -> pair.substring(cookiePrefix.length()))
            .orElse("");
    String key = request.header(KEY_HEADER);
    Session session =
        sessions
            .find(key, cookie)
            .orElseThrow(() -> new HttpError(HTTP_UNAUTHORIZED, sessions.whyNotFound(key)));
    try {
      return new Operator(session.credentials(), requireOperator(session.credentials(), request));
    } catch (HttpError noLonger) {
      sessions.close(session.key());
      throw new HttpError(
          HTTP_UNAUTHORIZED,
          "Your session has ended, since your login is now refused: " + noLonger.getMessage());
    }
  }

  /** A metrics scraper may be anonymous only as a client may: on loopback, with no users. */
  void authenticateScraper(WebRequest request) {
    String header = request.header("Authorization");
    if (!header.isEmpty()) {
      requireOperator(Credentials.ofHeader(header), request);
    } else if (!request.isLocal() || manager.hasUsers()) {
      throw new HttpError(
          HTTP_UNAUTHORIZED, "This needs the token, or a USER with ADMIN(READONLY).");
    }
  }

  private Role requireOperator(Credentials credentials, WebRequest request) {
    try {
      return manager.logInToAdminister(credentials.user(), credentials.password(), request.peer());
    } catch (Refusal refusal) {
      throw refusal.reason() == Reason.NOT_AUTHORIZED
          ? new HttpError(HTTP_UNAUTHORIZED, refusal.text())
          : refusal;
    }
  }
}
