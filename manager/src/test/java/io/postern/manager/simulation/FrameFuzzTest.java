package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.InquireProcess;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Release;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.PropertyNames;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Well-formed frames with any values, in any order, must never make the core throw. */
class FrameFuzzTest {
  private static final List<String> NAMES =
      List.of(
          "Q",
          "Q",
          "FULL",
          "ALIAS",
          "NEWS",
          "REMOTE",
          "QM2",
          "INIT",
          "MODEL",
          "LASTING",
          "IN",
          "SYSTEM.TEMP.1",
          "SYSTEM.TEMP.2",
          "SYSTEM.DEAD.LETTER.QUEUE",
          "a/b",
          "a/#",
          "",
          "%s\n\u0000é",
          "SYSTEM.TEMP." + "/".repeat(300));
  private static final List<String> SELECTORS =
      List.of(
          "",
          "",
          "",
          "n > 1",
          "JMSCorrelationID = 'Q'",
          "JMS_IBM_PutDate LIKE '2%' OR n / 0 = 1",
          "n >");

  private Random random;
  private long nowMs;
  private long sequence;

  @Test
  void theCoreNeverThrows(@TempDir Path folder) {
    fuzz(folder, World.seed("frames"), 30_000);
  }

  @Test
  @Tag("long")
  void theCoreNeverThrowsUnderManySeeds(@TempDir Path folder) {
    long first = World.seed("long frames") + 100;
    for (long seed = first; seed < first + Integer.getInteger("postern.runs", 4); seed++) {
      fuzz(folder.resolve("seed" + seed), seed, 30_000);
    }
  }

  private void fuzz(Path folder, long seed, int frames) {
    try (World world = new World(folder, seed)) {
      random = world.random;
      Node node = world.start("QM1", 3000);
      define(node);
      Program[] programs = new Program[3];
      int deliveries = 0;
      for (int i = 1; i <= frames; i++) {
        nowMs = world.nowMs;
        int which = random.nextInt(programs.length);
        if (programs[which] == null || programs[which].closed) {
          deliveries += programs[which] == null ? 0 : programs[which].deliveries.size();
          programs[which] = new Program(node, new UUID(0, random.nextInt(50)));
        }
        programs[which].tell(frame());
        for (int steps = random.nextInt(5); steps > 0; steps--) {
          world.step();
        }
        world.nowMs += random.nextInt(50);
        if (i % 3000 == 0) {
          node.cutPower();
          world.settle();
        }
      }
      assertThat(deliveries).isGreaterThan(100);
      node.define(ObjectType.QLOCAL, "AFTER");
      new Program(node).send(Draft.to("AFTER", 1));
      assertThat(Program.numbersOn(node, "AFTER")).containsExactly(1);
    } catch (RuntimeException e) {
      throw new AssertionError("Seed " + seed + ": " + e, e);
    }
  }

  private static void define(Node node) {
    node.define(ObjectType.QMGR, "QM1", "AUTODEFQ=ENABLED");
    node.define(ObjectType.PROCESS, "Q");
    node.define(ObjectType.QLOCAL, "INIT");
    node.define(
        ObjectType.QLOCAL,
        "Q",
        "BOTHRESH=2",
        "BOQNAME=FULL",
        "TRIGGER=YES",
        "TRIGTYPE=EVERY",
        "INITQ=INIT",
        "PROCESS=Q");
    node.define(
        ObjectType.QLOCAL,
        "FULL",
        "MAXDEPTH=2",
        "MAXMSGL=100",
        "SHARE=NO",
        "BOTHRESH=1",
        "RDLVSEQ=STRICT");
    node.define(ObjectType.QLOCAL, "QM2", "USAGE=XMITQ");
    node.define(ObjectType.QALIAS, "ALIAS", "TARGET=Q");
    node.define(ObjectType.TOPIC, "T", "TOPICSTR=a/b");
    node.define(ObjectType.QALIAS, "NEWS", "TARGET=T", "TARGTYPE=TOPIC");
    node.define(ObjectType.QREMOTE, "REMOTE", "RNAME=Q", "RQMNAME=QM2");
    node.define(ObjectType.QMODEL, "MODEL", "BOTHRESH=1");
    node.define(ObjectType.QMODEL, "LASTING", "DEFTYPE=PERMDYN");
    node.define(ObjectType.CHANNEL, "IN", "CHLTYPE=RCVR", "MRRTY=1");
    // The channel has no partner, so it keeps retrying.
    node.define(ObjectType.CHANNEL, "OUT", "CHLTYPE=SDR", "CONNAME=QM1", "XMITQ=QM2");
  }

  private Frame frame() {
    int session = rarely() ? number() : 1;
    int request = rarely() ? number() : 1;
    return switch (random.nextInt(27)) {
      case 0, 1, 2, 3, 4 ->
          new Send(session, request, sequence(), random.nextInt(3) == 0, message());
      case 5, 6, 7 -> new OpenConsumer(session, request, small(), source());
      case 8, 9, 10 -> new Credit(session, small(), number(), rarely() ? number() : 10_000);
      case 11, 12, 13 ->
          new Settle(
              session,
              request,
              sequence(),
              any(SettleAction.values()),
              List.of(position(), position()));
      case 14, 15, 16 ->
          new Xa(
              session,
              request,
              sequence(),
              any(XaStep.values()),
              new BranchId(small(), "", ""),
              number(),
              List.of(position()));
      case 17 -> new Notice(session, position(), any(DeliveryEvent.values()));
      case 18 -> new Release(session, request, position());
      case 19 -> new CloseConsumer(session, request, position());
      case 20 -> new Drain(session, number(), small());
      case 21 -> new CreateTemporary(request, address(), any("", "", "MODEL", "LASTING", "Q"));
      case 22, 23, 24 ->
          new SettleDelivery(
              session,
              request,
              position(),
              any(Outcome.values()),
              random.nextBoolean(),
              number(),
              "");
      default -> rareFrame(request);
    };
  }

  private Frame rareFrame(int request) {
    return switch (random.nextInt(random.nextInt(3) == 0 ? 16 : 8)) {
      case 0 -> new DeleteTemporary(request, address());
      case 1 -> new Unsubscribe(request, any("", "s"));
      case 2 -> new ClaimClientId(request, any("", "c"));
      case 3 -> new Check(request, address());
      case 4 -> new ListPrepared(request);
      case 5 -> new InquireProcess(request, name());
      case 6 -> new Administer(request, name());
      case 7, 8 ->
          new OpenChannel(
              rarely() ? name() : "IN",
              name(),
              new UUID(0, small()),
              rarely() ? big() : 0,
              random.nextBoolean(),
              random.nextInt(4) != 0);
      case 9, 10 -> new Transfer(small(), message());
      case 11 -> new OpenSession(number(), request, new UUID(0, random.nextInt(50)));
      case 12 -> new CloseSession(number(), request);
      case 13 -> new Goodbye(request);
      case 14 ->
          new Hello(request, new UUID(0, 1), name(), name(), name(), name(), number(), number());
      default ->
          any(new Confirm(big()), new Done(request), new ChannelOpened(big(), number(), number()));
    };
  }

  private Envelope message() {
    Map<String, Object> properties = new LinkedHashMap<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      String name =
          any(
              "n",
              PropertyNames.GROUP_ID,
              PropertyNames.GROUP_SEQUENCE,
              PropertyNames.LAST_IN_GROUP,
              PropertyNames.REPORTS.get(0));
      properties.put(
          name,
          any(null, number(), random.nextInt(), big(), name(), true, Double.NaN, new byte[1], 'c'));
    }
    Descriptor descriptor =
        new Descriptor(
            new MessageId(0, 0, small()),
            any(BodyType.values()),
            random.nextInt(4) == 0,
            random.nextInt(10),
            big(),
            time(),
            time(),
            address(),
            random.nextBoolean() ? null : address(),
            any(null, "Q", ""),
            null,
            rarely() ? name() : "",
            "",
            rarely() ? number() : 0);
    return Envelope.encode(
        descriptor, properties, any(null, ByteBuffer.allocate(random.nextInt(200))));
  }

  private Source source() {
    Address address = address();
    Source.Mode mode =
        address.isTopic() || random.nextInt(5) == 0
            ? any(Source.Mode.values())
            : Source.Mode.CONSUME;
    return new Source(
        address,
        mode,
        SELECTORS.get(random.nextInt(SELECTORS.size())),
        any("", "s"),
        random.nextBoolean());
  }

  private Address address() {
    String name = name();
    Address.AddressKind kind =
        name.startsWith("a/") ? Address.AddressKind.TOPIC : Address.AddressKind.QUEUE;
    return new Address(
        Address.isTemporaryName(name) || rarely() ? any(Address.AddressKind.values()) : kind,
        name,
        rarely() ? name() : "");
  }

  private String name() {
    return NAMES.get(random.nextInt(NAMES.size()));
  }

  private AckPosition position() {
    return new AckPosition(small(), big());
  }

  private long sequence() {
    return random.nextInt(2000) == 0 ? big() : ++sequence;
  }

  private long time() {
    return random.nextInt(5) > 0 ? 0 : rarely() ? big() : nowMs + random.nextInt(2000);
  }

  private int small() {
    return random.nextInt(3);
  }

  private int number() {
    return any(0, 1, 2, 5, 100, -1, Integer.MAX_VALUE, Integer.MIN_VALUE);
  }

  private long big() {
    return any((long) number(), (long) random.nextInt(10), Long.MAX_VALUE, Long.MIN_VALUE);
  }

  private boolean rarely() {
    return random.nextInt(200) == 0;
  }

  @SafeVarargs
  private <T> T any(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
