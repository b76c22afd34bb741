package io.postern.manager.simulation;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Reason;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.link.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** A connection whose frames are encoded, and wait until the simulation moves them. */
final class Wire {
  final End near = new End();
  final End far = new End();

  /** The queue manager that called, or null for a client, and the one that answered. */
  private final Node caller;

  private final Node callee;

  Wire(Node caller, Node callee, Function<Link, Link.Listener> listeners) {
    this.caller = caller;
    this.callee = callee;
    near.node = caller;
    far.node = callee;
    far.listener = callee.core().connections().accept(far);
    near.listener = listeners.apply(near);
  }

  boolean isChannel() {
    return caller != null;
  }

  boolean isOver() {
    return near.listener == null && far.listener == null;
  }

  void addChoices(List<Runnable> choices) {
    for (End end : List.of(near, far)) {
      if (end.hasNews()) {
        choices.add(end::hear);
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

  /** One end. */
  final class End implements Link {
    /** While this is set, nothing reaches it. */
    boolean stalled;

    private final ArrayDeque<Frame> inbound = new ArrayDeque<>();
    private final List<Frame> unflushed = new ArrayList<>();
    private Link.Listener listener;
    private Node node;
    private boolean broken;

    private End other() {
      return this == near ? far : near;
    }

    boolean hasNews() {
      return listener != null && !stalled && (broken || !inbound.isEmpty());
    }

    List<Frame> onItsWay() {
      return List.copyOf(inbound);
    }

    /** Takes the next frame, or all of a long run of them, as a socket's read would. */
    void hear() {
      if (inbound.isEmpty()) {
        Link.Listener last = listener;
        listener = null;
        last.closed(Reason.CONNECTION_BROKEN.because("The wire was cut"));
      } else {
        for (int left = inbound.size() > 100 ? inbound.size() : 1;
            left > 0 && !inbound.isEmpty();
            left--) {
          listener.received(inbound.remove());
        }
        listener.caughtUp();
      }
      if (node != null) {
        node.stir();
      }
    }

    @Override
    public void write(Frame frame) {
      ByteBuf fields = Unpooled.buffer();
      FrameType.write(fields, frame);
      unflushed.add(
          FrameType.read(
              fields, frame.message() == null ? new byte[0] : frame.message().bytes().clone()));
    }

    @Override
    public void flush() {
      if (!broken && !other().broken) {
        other().inbound.addAll(unflushed);
      }
      unflushed.clear();
    }

    @Override
    public void establish(int heartbeatMs) {}

    @Override
    public boolean isLocal() {
      return true;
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
