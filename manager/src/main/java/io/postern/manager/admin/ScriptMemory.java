package io.postern.manager.admin;

import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;

/**
 * The memory of the scripts that are running, and of their output. Its limit does not depend on the
 * budget's other uses, so that an operator can still act when they have filled it.
 *
 * <p>Owned by the core's thread.
 */
final class ScriptMemory {
  private static final int BUDGET_SHARE = 8;
  private static final int BYTES_PER_SCRIPT = 4096;

  /** Output is held in a buffer that doubles, then as a string, and then in a frame. */
  private static final int BYTES_PER_OUTPUT_CHARACTER = 4;

  private final long limitBytes;
  private final MemoryAccount scripts;
  private final MemoryAccount output;

  ScriptMemory(MemoryBudget budget) {
    limitBytes = budget.totalBytes() / BUDGET_SHARE;
    scripts = budget.account(MemoryUse.HANDLES);
    output = budget.account(MemoryUse.HANDLES);
  }

  /** A lone script always has room, since it is in memory already. */
  boolean hasRoomFor(String script) {
    return scripts.bytes() == 0 || scripts.bytes() + cost(script) <= limitBytes;
  }

  Allocation charge(String script) {
    return new Allocation(cost(script));
  }

  private static long cost(String script) {
    return BYTES_PER_SCRIPT + (long) Character.BYTES * script.length();
  }

  /** What one script holds. */
  final class Allocation {
    private final long scriptBytes;
    private long outputBytes;

    private Allocation(long scriptBytes) {
      this.scriptBytes = scriptBytes;
      scripts.add(scriptBytes);
    }

    /** Charges the output so far, and says whether more may follow. */
    boolean allowsOutput(int length) {
      long bytes = (long) BYTES_PER_OUTPUT_CHARACTER * length;
      output.add(bytes - outputBytes);
      outputBytes = bytes;
      return output.bytes() <= limitBytes;
    }

    void release() {
      scripts.add(-scriptBytes);
      output.add(-outputBytes);
    }
  }
}
