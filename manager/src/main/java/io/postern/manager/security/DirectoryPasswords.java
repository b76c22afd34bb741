package io.postern.manager.security;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.DirectoryTls;
import io.postern.manager.definition.ConnectionName;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.DirectoryRules;
import io.postern.manager.security.DirectoryConnection.Server;
import io.postern.manager.security.Login.Proof;
import io.postern.manager.turn.Workers;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.naming.LimitExceededException;
import javax.naming.NamingException;
import javax.net.SocketFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The passwords in the directory that CONNAUTH names. Owned by the core's thread. */
final class DirectoryPasswords implements PasswordSource {
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryPasswords.class);

  private static final int MAX_LENGTH = 1024;
  private static final long REMEMBER_MS = 30_000;

  private final Supplier<Definition> policy;
  private final Workers workers;

  /** Workers count how often no server answered, so that those in line need not wait too. */
  private final AtomicInteger outages = new AtomicInteger();

  /** The index of the server that answered last, which workers try first. */
  private volatile int preferred;

  private boolean down;
  private int version;

  DirectoryPasswords(Supplier<Definition> policy, Workers workers) {
    this.policy = policy;
    this.workers = workers;
  }

  /** Makes every later login ask the directory. */
  void forget() {
    version++;
    down = false;
  }

  @Override
  public void check(String user, String password, Consumer<Verdict> then) {
    Definition authinfo = policy.get();
    int outagesBefore = outages.get();
    int versionBefore = version;
    workers.callOut(
        () ->
            outages.get() == outagesBefore ? ask(authinfo, user, password) : unavailable(authinfo),
        verdict -> {
          if (version == versionBefore) {
            down =
                verdict instanceof Unchecked failed
                    && failed.why().reason() == Reason.Q_MGR_NOT_AVAILABLE;
            then.accept(verdict);
          } else if (DirectoryRules.isDirectory(policy.get())) {
            check(user, password, then);
          } else {
            then.accept(new Wrong());
          }
        });
  }

  /** Runs on a worker. */
  private Verdict ask(Definition authinfo, String user, String password) {
    if (user.isBlank() || user.length() > MAX_LENGTH || password.length() > MAX_LENGTH) {
      return new Wrong();
    }
    List<ConnectionName> servers = DirectoryRules.servers(authinfo);
    if (servers.isEmpty()) {
      LOG.warn("{} names no directory. Give it a CONNAME", authinfo.label());
    }
    int first = preferred;
    for (int i = 0; i < servers.size(); i++) {
      int index = (first + i) % servers.size();
      try {
        Verdict verdict = ask(authinfo, servers.get(index), user, password);
        preferred = index;
        return verdict;
      } catch (LimitExceededException e) {
        LOG.warn("A login is beyond the directory's limits: {}", Printable.of(e.toString()));
        return new Unchecked(
            Reason.NOT_AUTHORIZED.because(
                "The directory has too many entries or groups for that user"));
      } catch (NamingException | RuntimeException e) {
        // What another server sends must never stop the queue manager.
        LOG.warn(
            "The directory at {} cannot be used: {}",
            servers.get(index),
            Printable.of(e.toString()));
      }
    }
    outages.incrementAndGet();
    return unavailable(authinfo);
  }

  private Verdict ask(Definition authinfo, ConnectionName address, String user, String password)
      throws NamingException {
    DirectoryTls tls = authinfo.get(Attribute.SECCOMM);
    SocketFactory sockets =
        tls == DirectoryTls.NO ? null : workers.tls().socketFactory(tls == DirectoryTls.YES);
    return new Directory(authinfo)
        .logIn(new Server(address, sockets), user, password)
        .<Verdict>map(
            found -> new Accepted(new Login(found.shortName(), Proof.PASSWORD, found), false))
        .orElseGet(Wrong::new);
  }

  private static Unchecked unavailable(Definition authinfo) {
    return new Unchecked(
        Reason.Q_MGR_NOT_AVAILABLE.because(
            "The LDAP directory of %s cannot be used, so the password was not checked. The queue manager's log has the cause"
                .formatted(authinfo.label())));
  }

  @Override
  public String version(String user) {
    return Integer.toString(version);
  }

  @Override
  public long rememberMs() {
    return REMEMBER_MS;
  }

  @Override
  public Optional<Refusal> outage() {
    return down ? Optional.of(unavailable(policy.get()).why()) : Optional.empty();
  }
}
