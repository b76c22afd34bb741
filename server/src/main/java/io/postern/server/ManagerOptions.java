package io.postern.server;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.DataFolder;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.security.Identity;
import io.postern.server.messages.ManagerLink;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.link.Url;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options by which a command finds a running queue manager, and logs in to it. */
final class ManagerOptions {
  private static final String PASSWORD_VARIABLE = "POSTERN_PASSWORD";

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "The data folder of a queue manager on this machine. Default: postern-data/QM1.")
  private @Nullable Path data;

  @Option(
      names = "--url",
      description = "Instead of --data: its address, as tls://host:1414 or tcp://host:1414.")
  private @Nullable String url;

  @Option(
      names = "--user",
      description = "With --url: who logs in. The password is " + PASSWORD_VARIABLE + ", or asked.")
  private @Nullable String user;

  @Option(
      names = "--plain-password",
      description = "With tcp://: let the password go to another machine in clear.")
  private boolean plainPassword;

  @Mixin private StoreOptions stores = new StoreOptions();

  /** Where to connect and as whom. The user is empty if anonymous. */
  record Login(Url url, String user, String password) {
    /** A factory that logs in so. Further options are given as {@code &key=value}. */
    PosternConnectionFactory factory(String options) {
      PosternConnectionFactory factory = new PosternConnectionFactory(url.withOptions() + options);
      factory.setUser(user);
      factory.setPassword(password);
      return factory;
    }

    @Override
    public String toString() {
      return url.toString();
    }
  }

  /** Reads the folder's token, or the user's password. */
  Login login() throws IOException {
    if (url == null) {
      if (user != null) {
        throw new IllegalArgumentException("--user goes with --url. A data folder has a token");
      }
      DataFolder.Access access = folder().access().orElseThrow(() -> notRunning(""));
      return new Login(Url.parse(access.url()), Identity.TOKEN_USER, access.token());
    }
    if (data != null) {
      throw new IllegalArgumentException("give --data or --url, not both");
    }
    Url parsed = Url.parse(url);
    if (parsed.scheme() == Url.Scheme.VM || !parsed.options().isEmpty()) {
      throw new IllegalArgumentException(
          "--url takes tcp://host:port or tls://host:port without options. Log in with --user and "
              + PASSWORD_VARIABLE);
    }
    Map<String, String> options = stores.asUrlOptions();
    if (plainPassword) {
      options.put("plainPassword", "true");
    }
    Url target = new Url(parsed.scheme(), parsed.authority(), options);
    return user == null ? new Login(target, "", "") : new Login(target, user, password(user));
  }

  AdminConnection connect() throws IOException {
    return new AdminConnection(link());
  }

  ManagerLink link() throws IOException {
    try {
      Login login = login();
      return new ManagerLink(login.url(), login.user(), login.password());
    } catch (Refusal refusal) {
      // A queue manager that was killed leaves its address and its token behind.
      throw url == null ? notRunning(" Its last address gave: " + refusal.text()) : refusal;
    }
  }

  PosternConnectionFactory factory() throws IOException {
    return login().factory("");
  }

  private DataFolder folder() {
    return data == null ? DataFolder.defaultFor(Catalog.DEFAULT_MANAGER) : new DataFolder(data);
  }

  private Refusal notRunning(String detail) {
    return Reason.Q_MGR_NOT_AVAILABLE.because(
        "No queue manager is running on %s, or it has no port. Use postern start, or --data.%s"
            .formatted(folder().path(), detail));
  }

  /** The console, unless input or output is redirected. */
  @SuppressWarnings("SystemConsoleNull") // With this provider it is null on JDK 22 to 24 too.
  static @Nullable Console terminal() {
    System.setProperty("jdk.console", "java.base");
    return System.console();
  }

  private static String password(String user) {
    String password = System.getenv(PASSWORD_VARIABLE);
    if (password != null) {
      return password;
    }
    Console console = terminal();
    char[] typed = console == null ? null : console.readPassword("Password of %s: ", user);
    if (typed == null) {
      throw new IllegalArgumentException(
          "the password of %s is needed. Set %s".formatted(user, PASSWORD_VARIABLE));
    }
    return new String(typed);
  }
}
