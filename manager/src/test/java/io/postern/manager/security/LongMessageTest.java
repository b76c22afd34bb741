package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.transport.Reason;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long message goes to the disk ahead of its put, but not ahead of its sender's authority. */
class LongMessageTest extends Guarded {
  private static final int BODY_BYTES = 600_000;

  @BeforeEach
  void letBobPutToOneQueue() {
    defineUsers("bob");
    mqsc(
        """
        DEFINE QLOCAL(OPEN)
        DEFINE QLOCAL(SECRET)
        DEFINE QLOCAL(FAR) USAGE(XMITQ)
        DEFINE CHANNEL(IN) CHLTYPE(RCVR)
        SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(CONNECT,SETALL)
        SET AUTHREC PROFILE(OPEN) OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(PUT)
        SET AUTHREC PROFILE(FAR) OBJTYPE(RQMNAME) PRINCIPAL('bob') AUTHADD(PUT)
        """);
  }

  @Test
  void oneThatIsRefusedNeverReachesTheDisk() throws InterruptedException {
    assertRefused(ask(send(Address.queue("SECRET"))), Reason.NOT_AUTHORIZED, "SECRET");

    assertThat(copiesInTheJournal()).isZero();
  }

  @Test
  void norDoesOneInAFrameThatIsOutOfPlace() throws InterruptedException {
    assertRefused(
        ask(new Transfer(1, longMessage(Address.queue("OPEN")))), Reason.PROTOCOL_ERROR, "");

    assertThat(copiesInTheJournal()).isZero();
  }

  @Test
  void norDoesOneFromAPartnerWithoutAuthority() throws InterruptedException {
    Caller partner = from(FAR);
    partner.greet("bob", PASSWORD, Hello.PARTNER);
    partner.ask(new OpenChannel("IN", "QM2", UUID.randomUUID(), 0, false, false));

    partner.say(new Transfer(1, longMessage(Address.queue("SECRET"))));

    await().until(() -> mqsc("DISPLAY CHSTATUS(IN)").contains("PAUSED"));
    assertThat(copiesInTheJournal()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "FAR"})
  void oneThatIsTakenIsWrittenOnce(String manager) throws InterruptedException {
    assertThat(ask(send(Address.queue("OPEN").at(manager)))).isEqualTo(new Done(1));

    assertThat(copiesInTheJournal()).isOne();
  }

  private Frame ask(Frame frame) throws InterruptedException {
    return loggedIn("bob").ask(new OpenSession(1, Frame.NO_REQUEST, UUID.randomUUID()), frame);
  }

  private static Send send(Address to) {
    return new Send(1, 1, 1, false, longMessage(to));
  }

  private static Envelope longMessage(Address to) {
    return message("bob", to, null, Map.of("filling", "x".repeat(BODY_BYTES)));
  }

  private long copiesInTheJournal() {
    return loop.<Long>ask(
        (core, answer) ->
            answer.accept(core.log().journal().bytesIn(0, Integer.MAX_VALUE) / BODY_BYTES));
  }
}
