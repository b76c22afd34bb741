package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.definition.Choices.Role;
import io.postern.manager.internal.ManagerInternals;
import io.postern.transport.Reason;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadOnlyTest extends Guarded {
  private static final Address QUEUE = Address.queue("Q");
  private static final Address TEMPORARY =
      new Address(Address.AddressKind.TEMPORARY_QUEUE, Address.TEMPORARY_PREFIX + "1", "");

  private Caller watcher;

  @BeforeEach
  void logIn() throws InterruptedException {
    defineUsers("watcher", "app");
    mqsc("ALTER USER('watcher') ADMIN(READONLY)\nDEFINE QLOCAL(Q)");
    watcher = loggedIn("watcher");
    watcher.ask(new OpenSession(1, 1, UUID.randomUUID()));
  }

  private Transcript watcherRuns(String script) throws InterruptedException {
    return (Transcript) watcher.ask(new Administer(2, script));
  }

  @Test
  void seesStatusAndDefinitionsButNoSecret() throws InterruptedException {
    mqsc("DEFINE CHANNEL(S) CHLTYPE(SDR) CONNAME('localhost') XMITQ(X) USERID(U) PASSWORD('hush')");

    Transcript shown = watcherRuns("DISPLAY USER(*) ALL\nDISPLAY CHANNEL(S)\nDISPLAY DEFINITIONS");

    assertThat(shown.failures()).isZero();
    assertThat(shown.text()).contains("ADMIN(READONLY)").doesNotContain("pbkdf2", "hush");
    assertThat(watcherRuns("DISPLAY USER(*) WHERE(PWHASH LK 'p*')").failures()).isOne();
    assertThat(watcher.ask(new InquireStatus(3, "QSTATUS"))).isInstanceOf(StatusTable.class);
  }

  @Test
  void runsNoCommandThatChangesSomething() throws InterruptedException {
    String before = mqsc("DISPLAY DEFINITIONS");

    for (String command :
        List.of(
            "ALTER USER('watcher') ADMIN(YES)",
            "DEFINE QLOCAL(NEW)",
            "DELETE QLOCAL(Q)",
            "CLEAR QLOCAL(Q)",
            "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('watcher') AUTHADD(ALL)",
            "REFRESH SECURITY",
            "PING CHANNEL(S)",
            "STOP CONN(1)")) {
      assertThat(watcherRuns(command).text()).contains("has ADMIN(READONLY)", "Failed: 1");
    }

    assertThat(mqsc("DISPLAY DEFINITIONS")).isEqualTo(before);
  }

  @Test
  void changesNothingWhateverRecordsGrant() throws InterruptedException {
    assertAllChangesRefused();
    mqsc("SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) GROUP('nobody') AUTHADD(ALL,CRT)");
    assertAllChangesRefused();
    assertRefused(browse(Address.queue("NEW")), Reason.NOT_AUTHORIZED, "No CRT");
  }

  private void assertAllChangesRefused() throws InterruptedException {
    for (Frame change :
        List.of(
            new Send(1, 2, 1, false, message("watcher", QUEUE, null, Map.of())),
            new Send(1, 2, 2, false, message("watcher", TEMPORARY, null, Map.of())),
            new OpenConsumer(1, 2, 1, Source.consuming(QUEUE, "")),
            new OpenConsumer(1, 2, 1, Source.consuming(Address.topic("news"), "")),
            new Xa(1, 2, 1, XaStep.START, new BranchId(1, "0a", "0b"), 0, List.of()),
            new CreateTemporary(2, TEMPORARY, ""),
            new Unsubscribe(2, "any"),
            new ClaimClientId(2, "shop"))) {
      Caller again = loggedIn("watcher");
      again.ask(new OpenSession(1, 1, UUID.randomUUID()));
      assertRefused(again.ask(change), Reason.NOT_AUTHORIZED, "has ADMIN(READONLY)");
    }
  }

  @Test
  void browsesOnlyWhereARecordGrantsIt() throws InterruptedException {
    assertRefused(browse(QUEUE), Reason.NOT_AUTHORIZED, "No BROWSE");

    mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('watcher') AUTHADD(BROWSE)");

    assertThat(browse(QUEUE)).isInstanceOf(Done.class);
  }

  private Frame browse(Address queue) throws InterruptedException {
    return watcher.ask(
        new OpenConsumer(1, 2, 1, new Source(queue, Source.Mode.BROWSE, "", "", false)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('app')",
        "ALTER QMGR CONNAUTH(' ')\nALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')"
      })
  void gainsNothingFromAnMcauser(String mapping) throws InterruptedException {
    mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n" + mapping);
    Caller mapped = from(FAR);
    mapped.greet("watcher", PASSWORD, "APP");

    assertRefused(mapped.ask(new Check(2, QUEUE)), Reason.NOT_AUTHORIZED, "has ADMIN(READONLY)");
  }

  @Test
  void cannotKeepAnotherFromReconnectingByPosingAsAPartner() throws InterruptedException {
    UUID id = UUID.randomUUID();
    Hello hello = new Hello(1, id, "app", PASSWORD, "", "test", 1000, 300_000);
    from(FAR).ask(hello);
    mqsc("STOP CONN(%s)".formatted(id.toString().replace("-", "")));

    from(FAR).ask(new Hello(1, id, "watcher", PASSWORD, Hello.PARTNER, "test", 1000, 0));

    assertThat(from(FAR).ask(hello)).isInstanceOf(Welcome.class);
  }

  @Test
  void cannotEndAnothersTemporaryQueueUnderItsConnectionId() throws InterruptedException {
    UUID id = UUID.randomUUID();
    Caller app = from(FAR);
    app.ask(new Hello(1, id, "app", PASSWORD, "", "test", 1000, 300_000));
    app.ask(new CreateTemporary(2, TEMPORARY, ""));
    mqsc("STOP CONN(%s)".formatted(id.toString().replace("-", "")));

    Caller other = from(FAR);
    assertThat(other.ask(new Hello(1, id, "watcher", PASSWORD, "", "test", 1000, 0)))
        .isInstanceOf(Welcome.class);
    other.ask(new Goodbye(2));

    assertThat(mqsc("DISPLAY QSTATUS(*)")).contains(TEMPORARY.name());
  }

  @Test
  void theWebServerLearnsTheRole() {
    ManagerInternals web = new ManagerInternals(loop, new Tls(KeyStores.NONE), null);

    assertThat(web.logInToAdminister("watcher", PASSWORD, ip(FAR))).isEqualTo(Role.READ_ONLY);
    assertThat(web.logInToAdminister(Identity.TOKEN_USER, TOKEN, ip(HERE)))
        .isEqualTo(Role.ADMINISTRATOR);
    assertThatThrownBy(() -> web.logInToAdminister("app", PASSWORD, ip(FAR)))
        .hasMessageContaining("ADMIN(READONLY)");
  }
}
