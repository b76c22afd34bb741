package io.postern.manager.simulation;

import io.postern.transport.memory.MemoryUse;
import java.util.Map;

/** Part of guarantee 9. Once all is consumed, closed and deleted, each use is where it began. */
final class AllMemoryComesBack extends Invariant {
  private Map<MemoryUse, Long> atStart;

  @Override
  void started(Node node) {
    atStart = node.memoryInUse();
  }

  @Override
  void emptied(Node node) {
    Map<MemoryUse, Long> atEnd = node.memoryInUse();
    // The first chunk of slots is kept for the next message.
    atEnd.merge(MemoryUse.STORED, -node.core().log().state().slots().bytes(), Long::sum);
    require(atEnd.equals(atStart), atEnd, "is not " + atStart);
  }
}
