package io.postern.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The real journal with no threads. It touches the disk when told to {@link #step}, and in a submit
 * only if its disk has {@linkplain SimulatedDisk#syncsTake quick syncs}.
 */
public final class SteppedJournal implements AutoCloseable {
  private final ChronicleJournal journal;
  private final SimulatedDisk simulated;
  private final List<Runnable> inFlight = new ArrayList<>();
  private JournalExecutor.WorkSource source = () -> null;

  SteppedJournal(Path folder, Disk disk, JournalSizes sizes, SimulatedDisk simulated)
      throws IOException {
    this.simulated = simulated;
    journal = ChronicleJournal.open(folder, disk, sizes, new Stepper());
  }

  public ChronicleJournal journal() {
    return journal;
  }

  /**
   * Carries out the discards that are due, then writes and forces the submitted batches and tells
   * the listener. Whatever the disk's observer throws goes to the listener as a failure.
   *
   * @return whether there was anything to do
   */
  public boolean step() {
    boolean any = !inFlight.isEmpty();
    while (!inFlight.isEmpty()) {
      finishSync(0);
    }
    if (beginSync()) {
      finishSync(0);
      return true;
    }
    return any;
  }

  /** Writes the submitted batches, if their sync may begin now, and leaves it in flight. */
  public boolean beginSync() {
    Runnable sync = source.next();
    return sync != null && inFlight.add(sync);
  }

  public int syncsInFlight() {
    return inFlight.size();
  }

  /** Has the disk finish one of the syncs in flight. Zero is the oldest. */
  public void finishSync(int index) {
    inFlight.remove(index).run();
  }

  /** Steps until nothing is left to do. */
  public void settle() {
    if (step()) {
      settle();
    }
  }

  /** Ends as a killed process does: nothing more is written, and what is unforced stays so. */
  public void kill() {
    source = () -> null;
    inFlight.clear();
    simulated.kill();
    try {
      journal.close();
    } catch (IOException expected) {
      // The dead disk refuses the seal, and the files and the lock are let go all the same.
    }
  }

  @Override
  public void close() throws IOException {
    journal.close();
  }

  private final class Stepper implements JournalExecutor {
    @Override
    public void start(WorkSource work) {
      source = work;
    }

    @Override
    public void wake() {}

    @Override
    public long nowNs() {
      return simulated.syncTimeNs();
    }

    @Override
    public boolean timesSyncs() {
      return simulated.timesSyncs();
    }

    @Override
    public long spaceSampleNs() {
      return 0;
    }

    @Override
    public void runInBackground(Runnable work) {
      work.run();
    }

    @Override
    public boolean pause() {
      return false;
    }

    @Override
    public void stop() {
      settle();
    }
  }
}
