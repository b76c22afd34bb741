package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Corners of a session that the random runs seldom reach. */
class SessionTest {
  private World world;
  private Node node;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("sessions"));
    node = world.start("QM1", 0);
    node.define(ObjectType.QLOCAL, "BACKOUT");
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=3", "BOQNAME=BACKOUT");
  }

  @AfterEach
  void stop() {
    world.close();
  }

  @Test
  void theThirdRollbackMovesTheMessageOnce() {
    Program program = new Program(node).send(Draft.to("Q", 1)).open("Q");
    for (int i = 0; i < 3; i++) {
      program.get(1);
      program.settle(Outcome.ROLLBACK);
    }
    node.cutPower();
    assertThat(program.deliveries).map(Deliver::count).containsExactly(1, 2, 3);
    assertThat(Program.numbersOn(node, "BACKOUT")).containsExactly(1);
    assertThat(node.depth("Q")).isZero();
  }

  @Test
  void aMoveThatACrashInterruptedIsFinishedAfterRecovery() {
    Program program = new Program(node).send(Draft.to("Q", 1)).open("Q");
    program.get(1);
    program.settle(Outcome.ROLLBACK);
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=1");
    world.settle();
    node.cutPower();
    assertThat(Program.numbersOn(node, "BACKOUT")).containsExactly(1);
  }

  @Test
  void theSegmentsOfManyRestartsAreMerged() {
    for (int i = 1; i <= 70; i++) {
      new Program(node).send(Draft.to("Q", i));
      node.cutPower();
    }
    assertThat(Program.numbersOn(node, "Q")).isEqualTo(Network.numbers(1, 70));
    assertThat(node.folder().toFile().list()).hasSizeLessThan(20);
  }

  @Test
  void aTemporaryTopicWithAnImpossibleNameLeavesNothingThatStopsARestart() {
    Address topic = new Address(Address.Kind.TEMPORARY_TOPIC, "SYSTEM.TEMP." + "/".repeat(300), "");
    Program program = new Program(node);
    assertThat(program.ask(new CreateTemporary(program.next(), topic, "")))
        .isInstanceOf(Refused.class);
    program.ask(
        new OpenConsumer(
            1, program.next(), 1, new Source(topic, Source.Mode.DURABLE, "", "s", false)));
    node.cutPower();
    assertThat(node.services().subscriptions().all()).isEmpty();
  }

  @Test
  void anUnawaitedSendThatWasDeadLetteredIsNotRepeatedAfterACrash() {
    UUID id = world.newId();
    for (int attempt = 0; attempt < 2; attempt++) {
      new Program(node, id).post(Draft.to("NOWHERE", 1));
      world.settle();
      node.cutPower();
    }
    assertThat(node.depth("SYSTEM.DEAD.LETTER.QUEUE")).isOne();
  }

  @Test
  void theAnswerToGoodbyeComesLast() {
    node.define(ObjectType.QMGR, "QM1", "AUTODEFQ=ENABLED");
    Program program = new Program(node);
    program.tell(new Check(program.next(), Address.queue("NEW")));
    program.tell(new Send(1, program.next(), 1, false, Draft.to("Q", 1).encode()));
    program.tell(new Goodbye(program.next()));
    while (program.wire.far.hasNews()) {
      program.wire.far.hear();
    }
    world.settle();
    assertThat(program.heard).endsWith(new Done(4), new Done(5));
  }

  @Test
  void refusesAMessageThatRoutingWouldMakeTooLargeForAnyLink() {
    node.define(ObjectType.QLOCAL, "QM2", "USAGE=XMITQ");
    node.define(ObjectType.QREMOTE, "R", "RNAME=" + "N".repeat(200), "RQMNAME=QM2");
    Descriptor descriptor =
        new Descriptor(
            new MessageId(0, 0, 1),
            BodyType.BYTES,
            false,
            4,
            0,
            0,
            0,
            Address.queue("R"),
            null,
            "c".repeat(Envelope.MAX_ENCODED_LENGTH - Envelope.MAX_LENGTH - 100),
            null,
            "",
            "",
            0);
    Envelope message =
        Envelope.encode(descriptor, Map.of(), ByteBuffer.allocate(Envelope.MAX_LENGTH));
    assertThat(message.size()).isLessThanOrEqualTo(Envelope.MAX_ENCODED_LENGTH);
    Program program = new Program(node);
    assertThat(program.ask(new Send(1, program.next(), 1, false, message)))
        .isInstanceOfSatisfying(
            Refused.class,
            refused -> assertThat(refused.reason()).isEqualTo(Reason.MSG_TOO_BIG_FOR_Q_MGR));
  }
}
