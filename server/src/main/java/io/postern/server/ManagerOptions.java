package io.postern.server;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.DataFolder;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.security.Identity;
import io.postern.server.messages.OperatorConnection;
import io.postern.server.text.NativeText;
import io.postern.transport.PasswordFile;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.net.Url;
import java.io.Console;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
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
      description =
          "With --url: who logs in. The password is in " + PASSWORD_VARIABLE + ", or is asked for.")
  private @Nullable String user;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description = "With --user: holds the password.")
  private @Nullable Path passwordFile;

  @Option(
      names = "--plain-password",
      description = "With tcp://: let the password go to another machine in clear.")
  private boolean plainPassword;

  @Mixin private StoreOptions stores = new StoreOptions();

  private @Nullable String password;

  /** Where to connect and as whom. The user is empty if anonymous. */
  record LoginOptions(Url url, String user, String password) {
    /** A factory with this login. Further options are given as {@code &key=value}. */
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

  /**
   * Reads the folder's token each time, since a restart changes it, but asks for a password once.
   */
  LoginOptions login() throws IOException {
    if (passwordFile != null && user == null) {
      throw new IllegalArgumentException("--password-file goes with --url and --user");
    }
    if (url == null) {
      if (user != null) {
        throw new IllegalArgumentException("--user goes with --url. A data folder has a token");
      }
      return tokenLogin();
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
    if (user == null) {
      return new LoginOptions(target, "", "");
    }
    if (passwordFile != null) {
      password = PasswordFile.read("--password-file", passwordFile);
    } else if (password == null) {
      password = readPassword(user);
    }
    return new LoginOptions(target, user, password);
  }

  private LoginOptions tokenLogin() throws IOException {
    DataFolder.Access access = access();
    if (!isOnLoopback(access)) {
      throw new IllegalArgumentException(
          "the queue manager of %s was started on %s only, and its token works only on loopback. Use --url and --user, or start it with --bind 0.0.0.0"
              .formatted(folder().path(), access.url()));
    }
    return new LoginOptions(Url.parse(access.url()), Identity.TOKEN_USER, access.token());
  }

  private DataFolder.Access access() throws IOException {
    return folder().access().orElseThrow(() -> notRunning(""));
  }

  /** A queue manager writes its address as a literal, so this looks up no name. */
  private static boolean isOnLoopback(DataFolder.Access access) throws IOException {
    String host = Url.parse(access.url()).hosts().get(0).getHostString();
    return InetAddress.getByName(host).isLoopbackAddress();
  }

  /** Where the programs that a command starts reach the queue manager. They have no token. */
  String programUrl() throws IOException {
    if (url != null) {
      return login().url().toString();
    }
    DataFolder.Access access = access();
    String own = access.url();
    String published = folder().clientUrl().orElse(own);
    if (!published.startsWith("tls://") || !isOnLoopback(access)) {
      return published;
    }
    try (OperatorConnection admin = connect()) {
      // While plain TCP is allowed, a program needs no trust store.
      return admin.run("DISPLAY QMGR PLAINTXT").body().contains("PLAINTXT(YES)") ? own : published;
    }
  }

  /** The options of a command that names only this data folder. */
  static ManagerOptions of(DataFolder folder) {
    ManagerOptions options = new ManagerOptions();
    options.data = folder.path();
    return options;
  }

  OperatorConnection connect() throws IOException {
    return connect("postern");
  }

  /** A connection on which an undefined queue is refused, whatever AUTODEFQ says. */
  OperatorConnection connectWithoutAutoDefine() throws IOException {
    return connect(Hello.MESSAGE_TOOL);
  }

  private OperatorConnection connect(String application) throws IOException {
    LoginOptions login = login();
    try {
      return OperatorConnection.open(login.url(), login.user(), login.password(), application);
    } catch (Refusal refusal) {
      if (url != null || refusal.reason() == Reason.MAX_CONNS_LIMIT_REACHED) {
        throw refusal;
      }
      GroupStatus local = localReplica().orElse(null);
      if (local != null && !local.leads()) {
        throw Reason.Q_MGR_NOT_AVAILABLE.because(
            local.whyNotLeading()
                + (local.leader() == null
                    ? ""
                    : " Run this on its machine, or use --url and --user."));
      }
      // It may have stopped just now, or be of a release that leaves no sign of a kill.
      throw notRunning(" Its last address gave: " + refusal.text());
    }
  }

  /** The group as the replica in {@code --data} sees it, if one runs there. */
  Optional<GroupStatus> localReplica() throws IOException {
    return url == null ? ReplicaFolders.statusOf(folder()) : Optional.empty();
  }

  /** The data folder, unless the queue manager is named by its URL. */
  Optional<DataFolder> localFolder() {
    return url == null ? Optional.of(folder()) : Optional.empty();
  }

  private DataFolder folder() {
    return data == null ? DataFolder.defaultFor(Catalog.DEFAULT_MANAGER) : new DataFolder(data);
  }

  Refusal notRunning(String detail) {
    return Reason.Q_MGR_NOT_AVAILABLE.because(
        "No queue manager is running on %s, or it has no port. Use postern start, or --data.%s"
            .formatted(folder().path(), detail));
  }

  private static String readPassword(String user) {
    String password = NativeText.variable(PASSWORD_VARIABLE);
    if (password != null) {
      return password;
    }
    Console console = Output.terminal();
    char[] typed = console == null ? null : console.readPassword("Password of %s: ", user);
    if (typed == null) {
      throw new IllegalArgumentException(
          "the password of %s is needed. Set %s, or use --password-file"
              .formatted(user, PASSWORD_VARIABLE));
    }
    return NativeText.decoded("the password", new String(typed));
  }
}
