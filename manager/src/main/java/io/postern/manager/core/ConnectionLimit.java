package io.postern.manager.core;

import com.sun.management.UnixOperatingSystemMXBean;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.net.Transport;
import java.lang.management.ManagementFactory;

/**
 * Admits connections while their number, the memory budget and the process's file descriptors
 * allow. Owned by the core's thread.
 */
final class ConnectionLimit {
  private static final int MAX_CONNECTIONS = 10_000;

  /** A transport with its smallest buffers, and its client's first few sessions and consumers. */
  private static final int CONNECTION_BYTES = 24 * 1024;

  private static final int TLS_BYTES = 48 * 1024;

  /** Left for the journal, channels and the console, and for sockets that are being refused. */
  private static final int KEPT_DESCRIPTORS = 96;

  /** The first few sockets are not checked, which spares most processes loading the JMX classes. */
  private static final int UNCHECKED_SOCKETS = 16;

  private final MemoryAccount memory;

  /** The reserve. It is taken last and refilled first, so it is there when the heap has filled. */
  private final MemoryAccount lateMemory;

  private final boolean servesTls;
  private int connections;
  private int sockets;

  /** How many more sockets may come before the descriptors, which takes time, are counted again. */
  private long socketsUntilCount;

  ConnectionLimit(MemoryBudget budget, boolean servesTls) {
    this.servesTls = servesTls;
    memory = budget.account(MemoryUse.CONNECTIONS);
    lateMemory = budget.account(MemoryUse.LATE_CONNECTIONS);
  }

  /** Counts a transport that has been accepted, or refuses it. */
  void admit(Transport transport) {
    if (connections >= MAX_CONNECTIONS) {
      throw refusal("which is its limit");
    }
    if (!transport.isEmbedded() && !hasDescriptor()) {
      throw refusal("and its process may open no more files. Raise that limit with ulimit -n");
    }
    if (!memory.tryAdd(bytesOf(transport)) && !lateMemory.tryAdd(bytesOf(transport))) {
      throw refusal("and its heap has no room for more. Consume messages, or enlarge it");
    }
    connections++;
    sockets += transport.isEmbedded() ? 0 : 1;
  }

  /** A transport that was admitted has closed. */
  void release(Transport transport) {
    long late = Math.min(lateMemory.bytes(), bytesOf(transport));
    lateMemory.add(-late);
    memory.add(late - bytesOf(transport));
    connections--;
    sockets -= transport.isEmbedded() ? 0 : 1;
  }

  boolean isEmpty() {
    return connections == 0;
  }

  /** Moves connections from the reserve to the shared pool, as far as that has room again. */
  void refillReserve() {
    while (lateMemory.bytes() > 0) {
      long step = Math.min(lateMemory.bytes(), CONNECTION_BYTES);
      if (!memory.tryAdd(step)) {
        return;
      }
      lateMemory.add(-step);
    }
  }

  private int bytesOf(Transport transport) {
    return CONNECTION_BYTES + (servesTls && !transport.isEmbedded() ? TLS_BYTES : 0);
  }

  private boolean hasDescriptor() {
    if (sockets < UNCHECKED_SOCKETS || socketsUntilCount-- > 0) {
      return true;
    }
    long spare = spareDescriptors();
    socketsUntilCount = spare / 2;
    return spare > 0;
  }

  private static long spareDescriptors() {
    if (!(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix)) {
      return MAX_CONNECTIONS;
    }
    try {
      return unix.getMaxFileDescriptorCount()
          - unix.getOpenFileDescriptorCount()
          - KEPT_DESCRIPTORS;
    } catch (InternalError noneToCountWith) {
      return 0;
    }
  }

  private Refusal refusal(String why) {
    return Reason.MAX_CONNS_LIMIT_REACHED.because(
        "The queue manager has " + connections + " connections, " + why);
  }
}
