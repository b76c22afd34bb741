package io.postern.manager.admin;

import io.postern.transport.memory.Account;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;

/**
 * The memory of the scripts that are running, and of their output. Its limit does not depend on the
 * budget's other uses, so that an operator can still act when they have filled it.
 *
 * <p>Owned by the core's thread.
 */
final class ScriptMemory {
  private static final int BUDGET_SHARE = 8;
  private static final int BYTES_A_SCRIPT = 4096;

  /** Output is held in a buffer that doubles, then as a string, and then in a frame. */
  private static final int BYTES_AN_OUTPUT_CHARACTER = 4;

  private final long limitBytes;
  private final Account scripts;
  private final Account output;

  ScriptMemory(MemoryBudget budget) {
    limitBytes = budget.totalBytes() / BUDGET_SHARE;
    scripts = budget.account(Use.HANDLES);
    output = budget.account(Use.HANDLES);
  }

  /** A lone script always has room, since it is in memory already. */
  boolean hasRoomFor(String script) {
    return scripts.bytes() == 0 || scripts.bytes() + cost(script) <= limitBytes;
  }

  Share charge(String script) {
    return new Share(cost(script));
  }

  private static long cost(String script) {
    return BYTES_A_SCRIPT + (long) Character.BYTES * script.length();
  }

  /** What one script holds. */
  final class Share {
    private final long scriptBytes;
    private long outputBytes;

    private Share(long scriptBytes) {
      this.scriptBytes = scriptBytes;
      scripts.add(scriptBytes);
    }

    /** Charges the output so far, and says whether more may follow. */
    boolean allowsOutput(int length) {
      long bytes = (long) BYTES_AN_OUTPUT_CHARACTER * length;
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
