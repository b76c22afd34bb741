package io.postern.manager.security;

import static io.postern.transport.Reason.NOT_AUTHORIZED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.transport.Reason;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Welcome;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Who gets in, from where, and as whom. */
class AdmissionTest extends Guarded {
  private void assertAdmitted(Frame answer, String user) {
    assertThat(answer).isInstanceOf(Welcome.class);
    assertThat(mqsc("DIS CONN(*) USERID")).contains("USERID(" + user + ")");
  }

  @Test
  void otherMachinesNeedCredentialsWhateverTheDefinitionsSay() throws InterruptedException {
    mqsc(
        """
        ALTER QMGR CONNAUTH(' ')
        DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')
        SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('app')
        SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('ann') MCAUSER('app')
        """);
    assertRefused(from(FAR).greet("", "", ""), NOT_AUTHORIZED, "must log in");
    assertRefused(from(FAR).greet("ann", "guess", "APP"), NOT_AUTHORIZED, "must log in");
    assertRefused(from(FAR).greet("", "", Hello.PARTNER), NOT_AUTHORIZED, "must log in");
    assertRefused(from(FAR).greet(Identity.TOKEN_USER, TOKEN, ""), NOT_AUTHORIZED, "is wrong");
    assertRefused(withCertificate("CN=ann").greet("ann", "", "APP"), NOT_AUTHORIZED, "must log in");
    assertAdmitted(from(HERE).greet("", "", "APP"), "app");
  }

  @Test
  void theFirstUserEndsAnonymousConnectionsAndADeletedUserLosesItsOwn()
      throws InterruptedException {
    Caller anonymous = from(HERE);
    assertAdmitted(anonymous.greet("", "", ""), " ");
    defineUsers("ann", "bob");
    assertRefused(anonymous.next(), NOT_AUTHORIZED, "password");
    Caller ann = loggedIn("ann");
    mqsc("DELETE USER('ann')");
    assertRefused(ann.next(), NOT_AUTHORIZED, "deleted");
    assertRefused(from(FAR).greet("ann", PASSWORD, ""), NOT_AUTHORIZED, "is wrong");
  }

  @Test
  void anUnknownUserLooksLikeAWrongPassword() throws InterruptedException {
    defineUsers("ann");
    for (String password : List.of("", "guess")) {
      assertThat(from(FAR).greet("eve", password, ""))
          .isEqualTo(from(FAR).greet("ann", password, ""));
    }
    assertRefused(from(FAR).greet("eve", PASSWORD, ""), NOT_AUTHORIZED, "is wrong");
  }

  @Test
  void aBurstOfGuessesIsCutShortEvenIfOneIsRight() throws InterruptedException {
    defineUsers("ann");
    loggedIn("ann");
    List<String> answers = new ArrayList<>();
    loop.ask(
        (core, done) -> {
          for (String guess : List.of("1", "2", "3", "4", "5", PASSWORD)) {
            core.authenticator()
                .check(
                    "ann",
                    guess,
                    ip(FAR),
                    login -> answers.add("in"),
                    why -> answers.add(why.text()));
          }
          done.accept(true);
        });
    assertAdmitted(from("192.0.2.8").greet("ann", PASSWORD, ""), "ann");
    List<String> soFar = loop.ask((core, done) -> done.accept(List.copyOf(answers)));
    assertThat(soFar).doesNotContain("in").first().asString().contains("Too many logins");
  }

  @Test
  void aPoolMayLogInAllAtOnce() throws InterruptedException {
    defineUsers("ann");
    BlockingQueue<Object> answers = new LinkedBlockingQueue<>();
    loop.ask(
        (core, done) -> {
          for (int i = 0; i < 200; i++) {
            core.authenticator().check("ann", PASSWORD, ip(FAR), answers::add, answers::add);
          }
          done.accept(true);
        });
    for (int i = 0; i < 200; i++) {
      assertThat(answers.poll(1, TimeUnit.MINUTES))
          .isEqualTo(new Login("ann", Login.Proof.PASSWORD));
    }
  }

  @Test
  void certificatesAreMappedByTheMostPreciseRule() throws InterruptedException {
    mqsc(
        """
        DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS13) SSLPEER('O=Bank')
        SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)
        SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('OU=tills') MCAUSER('till')
        SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('CN=boss*') SSLCERTI('CN=ca') MCAUSER('boss')
        SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('CN=lost') USERSRC(NOACCESS)
        """);
    assertAdmitted(withCertificate("CN=one,OU=Tills,O=Bank").greet("", "", "APP"), "till");
    assertAdmitted(withCertificate("CN=boss1,OU=tills,O=Bank").greet("", "", "APP"), "boss");
    assertRefused(
        withCertificate("CN=lost,OU=tills,O=Bank").greet("", "", "APP"), NOT_AUTHORIZED, "blocks");
    assertRefused(
        withCertificate("CN=x\\,OU=tills,O=Bank").greet("", "", "APP"), NOT_AUTHORIZED, "blocks");
    assertRefused(
        withCertificate("OU=tills,O=Shop").greet("", "", "APP"), NOT_AUTHORIZED, "SSLPEER");
    assertRefused(withCertificate("OU=tills,O=Bank").greet("", "", ""), NOT_AUTHORIZED, "blocks");
    assertRefused(from(HERE).greet("", "", "APP"), NOT_AUTHORIZED, "needs TLS");
    mqsc("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED)");
    assertRefused(
        withCertificate("OU=tills,O=Bank").greet("", "", "APP"), NOT_AUTHORIZED, "CHCKCLNT");
  }

  @Test
  void blockedAddressesAndUsersStayOutButTheTokenNever() throws InterruptedException {
    defineUsers("ann", "root");
    Caller open = loggedIn("ann");
    mqsc(
        """
        ALTER USER('root') ADMIN(YES)
        DEFINE CHANNEL(ADMIN) CHLTYPE(SVRCONN)
        SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('192.0.2.1-9', '127.*')
        SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('*MQADMIN')
        SET CHLAUTH(ADMIN) TYPE(BLOCKUSER) USERLIST('ann')
        """);
    assertRefused(open.next(), NOT_AUTHORIZED, "BLOCKADDR");
    assertRefused(from("192.0.2.10").greet("root", PASSWORD, ""), NOT_AUTHORIZED, "BLOCKUSER");
    assertRefused(from("192.0.2.10").greet("ann", PASSWORD, "ADMIN"), NOT_AUTHORIZED, "BLOCKUSER");
    assertAdmitted(from("192.0.2.10").greet("root", PASSWORD, "ADMIN"), "root");
    assertAdmitted(from(HERE).greet(Identity.TOKEN_USER, TOKEN, ""), Identity.TOKEN_USER);
    mqsc("ALTER QMGR CHLAUTH(DISABLED)");
    loggedIn("ann");
  }

  @Test
  void mcauserAppliesUnlessTheLoginIsAdopted() throws InterruptedException {
    defineUsers("ann");
    mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')");
    Caller adopted = from(FAR);
    assertAdmitted(adopted.greet("ann", PASSWORD, "APP"), "ann");
    mqsc("DEFINE AUTHINFO(MINE) AUTHTYPE(IDPWOS) ADOPTCTX(NO)\nALTER QMGR CONNAUTH(MINE)");
    assertRefused(adopted.next(), Reason.CONNECTION_BROKEN, "identity");
    assertAdmitted(from(FAR).greet("ann", PASSWORD, "APP"), "app");
  }

  @Test
  void partnersAreScreenedByTheirNameAndAddress() throws InterruptedException {
    defineUsers("link");
    mqsc(
        """
        DEFINE CHANNEL(IN) CHLTYPE(RCVR)
        SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)
        SET CHLAUTH(IN) TYPE(QMGRMAP) QMNAME('SHOP*') ADDRESS('192.0.2.*') USERSRC(CHANNEL)
        """);
    assertThat(openChannel(FAR, "SHOP1")).isInstanceOf(ChannelOpened.class);
    assertRefused(openChannel(FAR, "OTHER"), NOT_AUTHORIZED, "blocks");
    assertRefused(openChannel("198.51.100.1", "SHOP1"), NOT_AUTHORIZED, "blocks");
  }

  private Frame openChannel(String address, String manager) throws InterruptedException {
    Caller partner = from(address);
    assertThat(partner.greet("link", PASSWORD, Hello.PARTNER)).isInstanceOf(Welcome.class);
    return partner.ask(new OpenChannel("IN", manager, UUID.randomUUID(), 0, false, true));
  }

  @Test
  void aSenderKeepsItsPasswordOffAPlainNetwork() {
    Definition sender = Definition.of(ObjectType.CHANNEL, "OUT").with(Attribute.PASSWORD, PASSWORD);
    assertThatThrownBy(() -> ChannelTls.checkOutgoing(sender, from(FAR)))
        .hasMessageContaining("in clear");
    ChannelTls.checkOutgoing(sender, from(HERE));
    ChannelTls.checkOutgoing(sender, withCertificate("CN=far"));
    ChannelTls.checkOutgoing(sender.with(Attribute.PLAINTXT, "YES"), from(FAR));
  }
}
