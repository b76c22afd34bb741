package io.postern.amqp;

import static io.postern.amqp.RawPeer.AMQP_HEADER;
import static io.postern.amqp.RawPeer.SASL_HEADER;
import static io.postern.amqp.RawPeer.frame;
import static io.postern.amqp.RawPeer.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.Discharge;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Seeded conversations that are mostly valid, and in which any frame may be out of place or
 * damaged. The system property {@code seed} repeats a run.
 */
class AdapterFuzzTest extends Served {
  private static final int HANDLES = 4;

  @Override
  QueueManager.Builder configure(QueueManager.Builder builder, Path folder) {
    return builder.heapBytes(128 << 20).ioThreads(1);
  }

  @Test
  void aFewConversationsHarmNobody() throws Exception {
    fuzz(1, 60);
  }

  @Test
  @Tag("long")
  void manyConversationsHarmNobody() throws Exception {
    fuzz(Long.getLong("seed", System.nanoTime()), Integer.getInteger("conversations", 600));
  }

  private void fuzz(long seed, int conversations) throws Exception {
    System.out.println("Seed " + seed);
    Session bystander = session(Session.AUTO_ACKNOWLEDGE);
    Queue untouched = bystander.createQueue(define(""));
    send(bystander, untouched, "kept");
    String queue = define("MAXDEPTH(50)");
    Random random = new Random(seed);
    PrintStream standard = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
    long transfers = 0;
    try {
      for (int i = 0; i < conversations || transfers == 0; i++) {
        try (RawPeer peer = new RawPeer(manager.port())) {
          transfers += new Conversation(peer, queue, random).run();
        }
      }
    } finally {
      System.setErr(standard);
    }
    System.out.println("Deliveries " + transfers);
    String logged = log.toString(StandardCharsets.UTF_8);
    int error = logged.indexOf("] ERROR ");
    assertThat(error < 0 ? "" : logged.substring(error)).as("seed %s", seed).isEmpty();
    assertThat(text(bystander.createConsumer(untouched))).isEqualTo("kept");
    assertNoMemoryIsLeftCharged();
  }

  private static final class Conversation {
    private final RawPeer peer;
    private final String queue;
    private final Random random;
    private final int damageOneIn;
    private int deliveryId;
    private int names;
    private long transfers;

    Conversation(RawPeer peer, String queue, Random random) {
      this.peer = peer;
      this.queue = queue;
      this.random = random;
      damageOneIn = any(8, 60, 1000);
    }

    /** Returns how many transfers came back. */
    long run() throws IOException {
      if (random.nextBoolean()) {
        write(SASL_HEADER);
        write(frame(new SaslInit().setMechanism(Symbol.valueOf("ANONYMOUS"))));
      }
      write(AMQP_HEADER);
      write(
          frame(
              new Open()
                  .setContainerId("c" + random.nextInt(3))
                  .setMaxFrameSize(any(512, 65_536))));
      write(frame(RawPeer.session()));
      for (int handle = 0; handle < HANDLES; handle++) {
        write(frame(attach(handle)));
      }
      if (awaitAnswers()) {
        for (int steps = random.nextInt(60); steps > 0 && step(); steps--) {
          write(
              frame(
                  RawPeer.credit(2 + random.nextInt(2), random.nextInt(20))
                      .setDrain(random.nextInt(5) == 0)));
        }
      }
      peer.stopWriting();
      return transfers + peer.readToEnd().stream().filter(Transfer.class::isInstance).count();
    }

    /** Lets the queue manager catch up, and says whether the connection is still there. */
    private boolean awaitAnswers() throws IOException {
      for (Object next = peer.readWithin(3); next != null; next = peer.readWithin(1)) {
        if (next == RawPeer.NOTHING) {
          return true;
        }
        transfers += next instanceof Transfer ? 1 : 0;
      }
      return false;
    }

    private boolean step() throws IOException {
      int handle = random.nextInt(HANDLES);
      switch (random.nextInt(12)) {
        case 0, 1, 2 -> send(0, new AmqpValue<>("x".repeat(any(1, 1000, 20_000))));
        case 3 -> send(1, new AmqpValue<>(new Declare()));
        case 4 ->
            send(
                1,
                new AmqpValue<>(
                    new Discharge().setTxnId(transactionId()).setFail(random.nextBoolean())));
        case 5, 6, 7 -> write(frame(disposition()));
        case 8 -> {
          write(frame(new Detach().setHandle(handle).setClosed(random.nextBoolean())));
          write(frame(attach(handle)));
          return awaitAnswers();
        }
        case 9 ->
            write(frame(RawPeer.credit(2, 5).setIncomingWindow(random.nextInt(3)).setEcho(true)));
        case 10 ->
            write(
                random.nextInt(8) > 0
                    ? new byte[0]
                    : frame(any(new End(), new Close(), RawPeer.session(), attach(handle))));
        default -> {
          return awaitAnswers();
        }
      }
      return true;
    }

    private Attach attach(int handle) {
      String address = any(queue, queue, queue, queue, "topic://fuzz", "MISSING", "");
      boolean dynamic = random.nextInt(8) == 0;
      if (handle == 0) {
        return RawPeer.sender(0, "")
            .setName("s" + names++)
            .setTarget(new Target().setAddress(address).setDynamic(dynamic));
      } else if (handle == 1) {
        return RawPeer.sender(1, "").setName("s" + names++).setTarget(new Coordinator());
      }
      Source source =
          new Source()
              .setAddress(address)
              .setDynamic(dynamic)
              .setDurable(any(TerminusDurability.values()))
              .setDistributionMode(Symbol.valueOf(any("move", "move", "copy")))
              .setCapabilities(Termini.symbols(any("queue", "shared", "global")));
      return RawPeer.receiver(handle, "")
          .setName("r" + handle + "|" + names++)
          .setSenderSettleMode(any(SenderSettleMode.values()))
          .setMaxMessageSize(any(0, 0, 0, 500))
          .setSource(random.nextInt(10) == 0 ? null : source);
    }

    private void send(int handle, Object body) throws IOException {
      byte[] message = RawPeer.encode(body);
      Transfer transfer = transfer(handle, deliveryId++).setSettled(random.nextInt(8) == 0);
      if (handle == 0 && random.nextInt(3) == 0) {
        transfer.setState(new TransactionalState().setTxnId(transactionId()));
      }
      int cut = random.nextInt(4) == 0 ? random.nextInt(message.length) : 0;
      if (cut > 0) {
        write(frame(transfer.setMore(true), Arrays.copyOf(message, cut)));
        transfer.setMore(false).setAborted(random.nextInt(4) == 0);
      }
      write(frame(transfer, Arrays.copyOfRange(message, cut, message.length)));
    }

    private Disposition disposition() {
      DeliveryState outcome =
          any(
              Accepted.getInstance(),
              Released.getInstance(),
              new Rejected(),
              new Modified(random.nextBoolean(), random.nextBoolean()),
              null);
      if (random.nextInt(3) == 0) {
        outcome = new TransactionalState().setTxnId(transactionId()).setOutcome((Outcome) outcome);
      }
      int first = random.nextInt((int) transfers + 2);
      return new Disposition()
          .setRole(random.nextInt(10) == 0 ? Role.SENDER : Role.RECEIVER)
          .setFirst(first)
          .setLast(any(first, first + 3L, 0L, 0xFFFF_FFFFL).longValue())
          .setSettled(random.nextBoolean())
          .setState(outcome);
    }

    private Binary transactionId() {
      return new Binary(ByteBuffer.allocate(Long.BYTES).putLong(1 + random.nextInt(3)).array());
    }

    private void write(byte[] bytes) throws IOException {
      byte[] sent = bytes.clone();
      while (sent.length > 0 && random.nextInt(damageOneIn) == 0) {
        // Any other first byte would begin the native protocol.
        int from = sent[0] == 'A' ? 1 : 0;
        sent[random.nextInt(from, Math.min(sent.length, 100))] =
            (byte) (int) any(0, 0x40, 0x7F, 0xD0, 0xF0, 0xFF, random.nextInt());
      }
      peer.write(sent);
    }

    @SafeVarargs
    private <T> T any(T... choices) {
      return choices[random.nextInt(choices.length)];
    }
  }
}
