package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.Request;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.simulation.GroupNode.Safeguard;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.ListMessages;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Listed;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.XaStep;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A leader that has been deposed, and does not know it, tells nobody anything from its old state.
 * Each test also shows what it would say without the quorum barrier.
 */
class DeposedLeaderTest {
  @TempDir Path folder;
  private World world;

  private GroupNode start(Safeguard takenOut) {
    stop();
    world = new World(folder.resolve(takenOut.name()), World.seed("deposed leader"));
    GroupNode group = new GroupNode(world, "QM1", 1500, Hardware.AMPLE, takenOut);
    group.define(ObjectType.QLOCAL, "Q");
    world.settle();
    return group;
  }

  @AfterEach
  void stop() {
    if (world != null) {
      world.close();
    }
  }

  @Test
  void doesNotDenyABranchThatItsSuccessorHasPrepared() {
    assertThat(answersToACommit(Safeguard.NONE)).isEmpty();
    assertThat(answersToACommit(Safeguard.QUORUM_BARRIER)).containsExactly(XAException.XAER_NOTA);
  }

  private List<Integer> answersToACommit(Safeguard takenOut) {
    GroupNode group = start(takenOut);
    Program transactionManager = new Program(group);
    group.deposeSilently();
    new Program(group)
        .xa(XaStep.START)
        .sendInTransaction(Draft.to("Q", 1))
        .xa(XaStep.END, XaStep.PREPARE);
    BranchId branch = group.core().branches().inDoubt().iterator().next().id();
    transactionManager.tell(
        new Xa(1, transactionManager.next(), 1, XaStep.COMMIT, branch, 0, List.of()));
    world.pass(1000);
    return transactionManager.heard.stream()
        .filter(XaResult.class::isInstance)
        .map(answer -> ((XaResult) answer).code())
        .toList();
  }

  @Test
  void doesNotTellAnOperatorThatAQueueIsEmpty() {
    assertThat(answersToAList(Safeguard.NONE)).isZero();
    assertThat(answersToAList(Safeguard.QUORUM_BARRIER)).isOne();
  }

  private long answersToAList(Safeguard takenOut) {
    GroupNode group = start(takenOut);
    Program operator = new Program(group);
    group.deposeSilently();
    new Program(group).send(Draft.to("Q", 1));
    operator.tell(new ListMessages(operator.next(), MessageSelection.ofQueue("Q"), "", 1, 0));
    world.pass(1000);
    return operator.heard.stream().filter(Listed.class::isInstance).count();
  }

  @Test
  void doesNotCallACommitRolledBackThatItsSuccessorHasMade() {
    assertThat(outcomeOfACommit(Safeguard.NONE)).isEqualTo("committed");
    assertThat(outcomeOfACommit(Safeguard.QUORUM_BARRIER)).isEqualTo("BACKED_OUT");
  }

  /** The answer to the commit is lost, and the client then finds the old leader first. */
  private String outcomeOfACommit(Safeguard takenOut) {
    GroupNode group = start(takenOut);
    ReplicaNode old = group.deposeSilently();
    SimulatedClient client = new SimulatedClient(world, "tcp://" + group.leader().name, 0, null);
    ProtocolSession session = client.openSession(AckMode.TRANSACTED);
    session.send(Draft.to("Q", 1).encode(), session.association().beginCall(), false);
    client.flush();
    world.settle();
    client.stall(true);
    Request commit = session.commit();
    client.flush();
    world.settle();
    assertThat(group.depth("Q")).isOne();

    client.unreachable.addAll(group.replicas);
    client.unreachable.remove(old);
    client.loseTransport();
    world.pass(1000);
    client.unreachable.clear();
    return client.await(commit).answer() instanceof Refused refused
        ? refused.reason().name()
        : "committed";
  }

  @Test
  void doesNotOpenAChannelWithItsOldSequenceNumber() {
    assertThat(channelsOpenedByTheOldLeader(Safeguard.NONE)).isZero();
    assertThat(channelsOpenedByTheOldLeader(Safeguard.QUORUM_BARRIER)).isPositive();
  }

  private int channelsOpenedByTheOldLeader(Safeguard takenOut) {
    GroupNode group = start(takenOut);
    Node partner = world.start("QM2", 1500);
    GroupChannelTest.join(group, partner);
    new Program(group).send(GroupChannelTest.draft(1, partner));
    ReplicaNode old = group.deposeSilently();
    new Program(group).send(GroupChannelTest.draft(2, partner));
    assertThat(partner.depth(Network.TARGET)).isEqualTo(2);

    List<Frame> written = new ArrayList<>();
    world.afterStep =
        () ->
            world.wires.stream()
                .filter(wire -> wire.isFrom(old))
                .forEach(wire -> written.addAll(wire.far.onItsWay()));
    world.wires.stream().filter(wire -> wire.isFrom(old)).forEach(wire -> wire.cut(world.random));
    world.pass(1000);
    assertThat(written).as("it has called its partner").hasAtLeastOneElementOfType(Hello.class);
    return (int) written.stream().filter(OpenChannel.class::isInstance).count();
  }
}
