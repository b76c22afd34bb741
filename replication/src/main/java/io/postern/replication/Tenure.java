package io.postern.replication;

import io.postern.manager.replica.GroupStatus;
import io.postern.manager.state.DurableState;
import io.postern.replication.consensus.Consensus;
import io.postern.store.Journal;
import io.postern.store.ReplicaJournal;
import java.io.IOException;

/**
 * Ties a core to the one term in which it was elected. The core's entries are fenced by that term:
 * it may outlive the term for a while, even until this replica leads again, and its state is then
 * out of date. Any thread may call it.
 */
final class Tenure {
  /** Runs one core at a time. */
  interface CoreRunner {
    Journal.JournalListener journalListener();

    void activate(long term, DurableState state, Journal journal);

    /** Returns once the core and its journal have been closed. */
    void deactivate() throws IOException;
  }

  private final Consensus consensus;
  private final CoreRunner runner;

  /** The term of the active core, or zero. */
  private long term;

  Tenure(Consensus consensus, CoreRunner runner) {
    this.consensus = consensus;
    this.runner = runner;
  }

  synchronized void begin(long electedTerm, DurableState state, ReplicaJournal local) {
    term = electedTerm;
    Journal journal =
        local.lead(
            entry -> consensus.propose(electedTerm, entry),
            () -> GroupSpace.ofMajority(consensus.status()),
            runner.journalListener());
    runner.activate(electedTerm, state, journal);
  }

  synchronized void end() throws IOException {
    if (term != 0) {
      term = 0;
      runner.deactivate();
    }
  }

  /** The engine can know of a later term long before the state machine is told. */
  synchronized void endIfDeposed() throws IOException {
    GroupStatus status = consensus.status();
    if (status.term() > term || (status.term() == term && !status.leads())) {
      end();
    }
  }
}
