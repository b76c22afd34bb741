package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.net.Transport;
import java.util.List;

/** A client that browses several queues over one transport, with no limit to its credit. */
final class Browser implements Transport.Listener {
  private static final List<String> QUEUES =
      List.of(Workload.SHARED, Workload.SOLE, Workload.BACKOUT);

  private final Node node;
  private final History history;
  private final Wire wire;
  private final boolean stalls;

  Browser(Node node, History history, boolean stalls) {
    this.node = node;
    this.history = history;
    this.stalls = stalls;
    wire = node.connect(null, transport -> this);
    wire.near.write(new Hello(1, node.world.newId(), "", "", "", "", 1000, 0));
    wire.near.flush();
  }

  @Override
  public void received(Frame frame) {
    if (frame instanceof Welcome) {
      browse();
    } else if (frame instanceof Deliver delivery) {
      node.world.count("browsed");
      String key = History.key(QUEUES.get(delivery.consumer()), Draft.numberOf(delivery.message()));
      assertThat(delivery.message().bytes())
          .as("browsed " + key)
          .isEqualTo(history.copies.get(key).draft.encode().bytes());
    }
  }

  private void browse() {
    wire.near.write(new OpenSession(1, 1, node.world.newId()));
    for (int i = 0; i < QUEUES.size(); i++) {
      Source source = new Source(Address.queue(QUEUES.get(i)), Source.Mode.BROWSE, "", "", false);
      wire.near.write(new OpenConsumer(1, 1, i, source));
      wire.near.write(new Credit(1, i, Integer.MAX_VALUE, Integer.MAX_VALUE));
    }
    wire.near.flush();
    wire.near.stalled = stalls;
  }

  void die() {
    wire.near.stalled = false;
    wire.near.close();
  }

  @Override
  public void closed(Refusal why) {}
}
