package io.postern.manager.channel;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.security.ChannelTls;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.HostRotation;
import io.postern.transport.net.Transport;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds a sender channel's partner among its addresses, or the leader of the partner's group, and
 * logs in. It tries each host once. Owned by the core's thread.
 */
final class PartnerDialer {
  /** Takes the transport that was welcomed, and all its later events, or else hears why not. */
  interface Owner extends Transport.Listener {
    void welcomed(Transport transport, Outbox outbox, Welcome partner);
  }

  private final Host host;
  private final Scheduler scheduler;
  private final Effects effects;
  private final Definition channel;
  private final HostRotation hosts;
  private final Hello hello;
  private @Nullable Attempt current;

  /** What to report if no host takes the login. */
  private @Nullable Refusal fault;

  PartnerDialer(
      Host host,
      Scheduler scheduler,
      Effects effects,
      Definition channel,
      HostRotation hosts,
      Hello hello) {
    this.host = host;
    this.scheduler = scheduler;
    this.effects = effects;
    this.channel = channel;
    this.hosts = hosts;
    this.hello = hello;
  }

  /** The owner is called in a later turn. */
  void dial(Owner owner) {
    hosts.beginRound();
    new Attempt(Objects.requireNonNull(hosts.next()), owner).begin();
  }

  /** Gives up, unless a transport has been welcomed already. The owner is not told. */
  void cancel() {
    if (current != null) {
      current.abandon();
    }
  }

  private static boolean isAbsence(Refusal why) {
    return why.reason() == Reason.HOST_NOT_AVAILABLE || why.reason() == Reason.Q_MGR_NOT_AVAILABLE;
  }

  private final class Attempt implements Transport.Listener {
    private final InetSocketAddress address;
    private final Owner owner;
    private @Nullable Transport transport;
    private Scheduler.@Nullable Timer patience;
    private @Nullable Outbox outbox;
    private boolean welcomed;

    Attempt(InetSocketAddress address, Owner owner) {
      this.address = address;
      this.owner = owner;
    }

    void begin() {
      current = this;
      if (hosts.isGroup()) {
        int waitMs = hosts.patienceMs(Integer.MAX_VALUE);
        String text =
            "%s:%s did not answer within %s ms"
                .formatted(address.getHostString(), address.getPort(), waitMs);
        patience =
            scheduler.after(waitMs, () -> fail(Reason.HOST_NOT_AVAILABLE.because(text), true));
      }
      try {
        Host.PartnerTls tls =
            channel.isBlank(Attribute.SSLCIPH)
                ? null
                : new Host.PartnerTls(ChannelTls.cipher(channel), channel.get(Attribute.CHCKHOST));
        host.connect(address, tls, this::connected, why -> fail(why, true));
      } catch (Refusal refusal) {
        scheduler.soon(() -> fail(refusal, false));
      }
    }

    private Transport.Listener connected(Transport opened) {
      transport = opened;
      outbox = effects.outbox(opened);
      if (current != this) {
        opened.close();
        return this;
      }
      try {
        ChannelTls.checkOutgoing(channel, opened);
        outbox.send(hello);
      } catch (Refusal refusal) {
        // Another host, such as the leader of this one's group, may pass the check.
        scheduler.soon(() -> fail(refusal, true));
      }
      return this;
    }

    @Override
    public void received(Frame frame) {
      try {
        if (frame instanceof Replicas group && (welcomed || current == this)) {
          stopWaiting();
          hosts.learn(group);
        } else if (welcomed) {
          owner.received(frame);
        } else if (frame instanceof Welcome partner && current == this) {
          stopWaiting();
          hosts.reached(address);
          current = null;
          welcomed = true;

          Objects.requireNonNull(transport).establish(hosts.heartbeatMs(hello.heartbeatMs()));
          owner.welcomed(transport, Objects.requireNonNull(outbox), partner);
        } else if (frame instanceof Refused refused) {
          throw refused.refusal();
        } else {
          throw Reason.PROTOCOL_ERROR.because(
              "The partner sent a " + frame.type() + " out of place");
        }
      } catch (Refusal refusal) {
        // A lone partner's refusal is final. A replica's may only mean that another leads.
        end(refusal, hosts.isGroup() && refusal.reason().category() == Reason.Category.CONNECTION);
      }
    }

    @Override
    public void skipped(Frame frame, int messageBytes, Refusal why) {
      closed(why);
    }

    @Override
    public void drained() {
      if (welcomed) {
        owner.drained();
      }
    }

    /** A host that has neither welcomed nor refused, such as a frozen one, is as good as down. */
    @Override
    public void closed(Refusal why) {
      end(why, true);
    }

    private void end(Refusal why, boolean triesNext) {
      if (welcomed) {
        owner.closed(why);
      } else {
        effects.transportClosed(Objects.requireNonNull(transport));
        fail(why, triesNext);
      }
    }

    private void fail(Refusal why, boolean triesNext) {
      if (current != this) {
        return;
      }
      abandon();
      // That a later host is down, or does not lead, must not hide what was wrong at the leader.
      Refusal reported = fault != null && isAbsence(why) && !isAbsence(fault) ? fault : why;
      fault = reported;
      InetSocketAddress next = triesNext ? hosts.next() : null;
      if (next == null) {
        owner.closed(reported);
      } else {
        new Attempt(next, owner).begin();
      }
    }

    void abandon() {
      current = null;
      stopWaiting();
      if (transport != null && outbox != null) {
        outbox.window().close();
        transport.close();
      }
    }

    private void stopWaiting() {
      if (patience != null) {
        patience.cancel();
        patience = null;
      }
    }
  }
}
