package io.postern.manager.simulation;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.manager.core.Core;
import io.postern.transport.Reason;
import io.postern.transport.codec.FrameCodec;
import io.postern.transport.frame.Frame;
import io.postern.transport.net.Transport;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A connection whose frames are encoded, and wait until the simulation moves them. On cramped
 * hardware, a queue manager's end charges what its socket has no room for, as a real transport
 * does.
 */
final class Wire {
  final End near;
  final End far;

  /** The queue manager that called, or null for a client, and the one that answered. */
  private final Node caller;

  private final Node callee;

  /** The core that answered, or null at a replica that had none. */
  private final Core core;

  Wire(Node caller, Node callee, Function<Transport, Transport.Listener> listeners) {
    this.caller = caller;
    this.callee = callee;
    core = callee.core();
    near = new End(caller);
    far = new End(callee);
    far.listener = callee.accept(far);
    near.listener = listeners.apply(near);
  }

  boolean isChannel() {
    return caller != null;
  }

  boolean isFrom(Node node) {
    return caller == node;
  }

  boolean endsAtDeposedLeader() {
    return core != null && callee.isSuperseded(core);
  }

  boolean isOver() {
    return near.listener == null && far.listener == null;
  }

  void addChoices(List<Runnable> choices) {
    for (End end : List.of(near, far)) {
      if (end.hasNews()) {
        choices.add(end::hear);
      }
      if (end.awaitsDrain && end.listener != null && end.unsentBytes() == 0) {
        choices.add(end::hearOfDrain);
      }
    }
  }

  /** Breaks it. Each end still gets some of what was on its way, and then hears of the break. */
  void cut(Random random) {
    for (End end : List.of(near, far)) {
      for (int lost = random.nextInt(end.inbound.size() + 1); lost > 0; lost--) {
        end.inbound.removeLast();
      }
      end.broken = true;
    }
  }

  /** An end that belongs to a queue manager which has died hears nothing more. */
  void lose(Node dead, Random random) {
    if (caller == dead || callee == dead) {
      cut(random);
      (caller == dead ? near : far).listener = null;
    }
  }

  private static ByteBuf fieldsOf(Frame frame) {
    ByteBuf fields = Unpooled.buffer();
    FrameCodec.write(fields, frame);
    return fields;
  }

  /** One end. */
  final class End implements Transport {
    /** While this is set, nothing reaches it. */
    boolean stalled;

    /** Sees each frame that is written to it, and says whether the frame goes on. */
    Predicate<Frame> passes = frame -> true;

    private final ArrayDeque<Frame> inbound = new ArrayDeque<>();
    private final List<Frame> unflushed = new ArrayList<>();
    private final Node node;

    /** Null at a client's end, and where the socket takes everything. */
    private final SocketMemory memory;

    private Transport.Listener listener;
    private boolean broken;
    private boolean awaitsDrain;
    private int pauses;

    private End(Node node) {
      this.node = node;
      memory = node != null && node.hardware.isCramped() ? new SocketMemory(node) : null;
    }

    private End other() {
      return this == near ? far : near;
    }

    boolean hasNews() {
      return listener != null && !stalled && (inbound.isEmpty() ? broken : pauses == 0);
    }

    List<Frame> onItsWay() {
      return List.copyOf(inbound);
    }

    void hear() {
      if (node == null) {
        read();
      } else {
        node.runInCore(this::read);
      }
      charge();
      other().charge();
    }

    /** Takes the next few frames, or all of a long run of them, as a socket's read would. */
    private void read() {
      if (inbound.isEmpty()) {
        Transport.Listener last = listener;
        listener = null;
        last.closed(Reason.CONNECTION_BROKEN.because("The wire was cut"));
        return;
      }
      int all = inbound.size() > 100 ? inbound.size() : 1;
      for (int left = memory == null ? all : memory.framesInOneRead(inbound);
          left > 0 && !inbound.isEmpty();
          left--) {
        receive(inbound.remove());
      }
      listener.readComplete();
    }

    private void receive(Frame frame) {
      if (memory == null || memory.hasRoomToRead(frame)) {
        listener.received(frame);
        return;
      }
      node.world.count("message skipped");
      listener.skipped(
          FrameCodec.readWithoutMessage(fieldsOf(frame)),
          frame.message().size(),
          Reason.Q_SPACE_NOT_AVAILABLE.because("The link has no memory for the message"));
    }

    private void hearOfDrain() {
      awaitsDrain = false;
      node.runInCore(listener::drained);
    }

    private void charge() {
      if (memory != null) {
        memory.chargeUnsent(broken ? List.of() : other().inbound, unflushed);
      }
    }

    @Override
    public void pauseReading(boolean paused) {
      pauses += paused ? 1 : -1;
      if (paused) {
        node.world.count("reading paused");
      }
    }

    @Override
    public long unsentBytes() {
      return memory == null ? 0 : memory.unsentBytes();
    }

    @Override
    public void notifyWhenDrained() {
      node.world.count("deliveries waited for the socket");
      awaitsDrain = true;
    }

    @Override
    public void write(Frame frame) {
      byte[] message = frame.message() == null ? new byte[0] : frame.message().bytes().clone();
      if (passes.test(frame) && !broken) {
        unflushed.add(FrameCodec.read(fieldsOf(frame), message));
      }
      charge();
    }

    @Override
    public void flush() {
      if (!broken && !other().broken) {
        other().inbound.addAll(unflushed);
      }
      unflushed.clear();
      charge();
    }

    @Override
    public void establish(int heartbeatMs) {}

    @Override
    public InetAddress peerAddress() {
      return InetAddress.getLoopbackAddress();
    }

    @Override
    public String peer() {
      return "wire";
    }

    @Override
    public void close() {
      flush();
      inbound.clear();
      broken = true;
      other().broken = true;
    }
  }
}
