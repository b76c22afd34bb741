package io.postern.manager.simulation;

import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * What a queue manager's end of a bounded socket needs of the budget, by a real transport's rules.
 */
final class SocketMemory {
  /** What a frame takes beside its message. */
  private static final int FRAME_BYTES = 40;

  /** A frame up to this length is read without asking for memory. */
  private static final int SHORT_BYTES = 8192;

  private final MemoryBudget budget;
  private final int socketBytes;
  private final MemoryAccount shortFrames;
  private final MemoryAccount longFrames;

  SocketMemory(Node node) {
    budget = node.budget();
    socketBytes = node.hardware.socketBytes();
    shortFrames = budget.account(MemoryUse.OUTBOUND);
    longFrames = budget.account(MemoryUse.LONG_MESSAGES);
  }

  private static long bytesOf(Frame frame) {
    return FRAME_BYTES + (frame.message() == null ? 0 : frame.message().size());
  }

  /** A read ends with the frame that fills it. The rest of it comes even if reading is paused. */
  int framesInOneRead(Collection<Frame> unread) {
    int count = 0;
    long roomBytes = socketBytes;
    for (var frames = unread.iterator(); roomBytes > 0 && frames.hasNext(); count++) {
      roomBytes -= bytesOf(frames.next());
    }
    return count;
  }

  boolean hasRoomToRead(Frame frame) {
    long bytes = bytesOf(frame);
    return bytes <= SHORT_BYTES || budget.hasRoom(budget.useFor(MemoryUse.INBOUND, bytes), bytes);
  }

  /**
   * Charges for the frames that the peer has not read and the socket cannot hold, and no others.
   */
  void chargeUnsent(Collection<Frame> unread, Collection<Frame> unflushed) {
    long roomBytes = socketBytes;
    List<Frame> unsent = new ArrayList<>(unflushed);
    for (Frame frame : unread) {
      roomBytes -= bytesOf(frame);
      if (roomBytes < 0) {
        unsent.add(frame);
      }
    }
    shortFrames.set(bytesFor(MemoryUse.OUTBOUND, unsent));
    longFrames.set(bytesFor(MemoryUse.LONG_MESSAGES, unsent));
  }

  private long bytesFor(MemoryUse use, List<Frame> frames) {
    return frames.stream()
        .mapToLong(SocketMemory::bytesOf)
        .filter(bytes -> budget.useFor(MemoryUse.OUTBOUND, bytes) == use)
        .sum();
  }

  long unsentBytes() {
    return shortFrames.bytes() + longFrames.bytes();
  }
}
