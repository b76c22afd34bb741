package io.postern.manager.replica;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.net.Transport;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Answers a caller at a replica that has no core: it says who leads, and closes. The loop owns it.
 */
public final class Redirector implements Transport.Listener {
  private final Transport transport;
  private final Group group;
  private final Consumer<Hello> onStop;
  private final Runnable onClose;

  /** The answer comes later, and until then the caller must not queue more logins. */
  private boolean askedToStop;

  public Redirector(Transport transport, Group group, Consumer<Hello> onStop, Runnable onClose) {
    this.onStop = onStop;
    this.transport = transport;
    this.group = group;
    this.onClose = onClose;
  }

  /** What a caller is told of the group, unless its release is too old to read that. */
  public static Optional<Replicas> noticeFor(Hello hello, GroupStatus status) {
    if (hello.agreedVersion() < FrameType.REPLICAS.sinceVersion()) {
      return Optional.empty();
    }
    return Optional.of(
        new Replicas(
            Objects.toString(status.leader(), ""),
            status.replicas().stream().map(replica -> replica.address().toString()).toList()));
  }

  @Override
  public void received(Frame frame) {
    if (askedToStop) {
      transport.close();
      return;
    }
    if (frame instanceof Hello hello && hello.channel().equals(Hello.STOP)) {
      askedToStop = true;
      onStop.accept(hello);
      return;
    }
    GroupStatus status = group.status();
    if (frame instanceof Hello hello) {
      noticeFor(hello, status).ifPresent(transport::write);
    }
    transport.write(Refused.of(Frame.NO_REQUEST, refusal(status)));
    transport.close();
  }

  /** Why a replica that has no core serves nobody. */
  public static Refusal refusal(GroupStatus status) {
    String why;
    if (status.role() == GroupStatus.Role.LEADER) {
      why = "This replica is taking over or handing over the lead.";
    } else if (status.leader() != null) {
      why = "This replica does not lead. " + status.leader() + " does.";
    } else {
      why = "This replica knows of no leader. Are most of its group's replicas running?";
    }
    return Reason.Q_MGR_NOT_AVAILABLE.because(why);
  }

  @Override
  public void closed(Refusal why) {
    onClose.run();
  }
}
