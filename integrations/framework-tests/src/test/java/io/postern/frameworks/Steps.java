package io.postern.frameworks;

import java.io.IOException;
import java.io.UncheckedIOException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Holds a two-phase commit at one step, until the process's standard input ends.
 *
 * @param pauseAt such as "after prepare of database" or "before commit of postern"
 */
record Steps(String pauseAt) {
  XAResource watch(String name, XAResource resource) {
    return new Watched(this, name, resource);
  }

  private void reach(String step) {
    if (step.equals(pauseAt)) {
      System.out.println(Coordinator.PAUSED);
      try {
        System.in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Not a dynamic proxy: those are Serializable, so Narayana would write it to its log. */
  private record Watched(Steps steps, String name, XAResource real) implements XAResource {
    @Override
    public int prepare(Xid xid) throws XAException {
      int vote = real.prepare(xid);
      steps.reach("after prepare of " + name);
      return vote;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
      steps.reach("before commit of " + name);
      real.commit(xid, onePhase);
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
      real.start(xid, flags);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
      real.end(xid, flags);
    }

    @Override
    public void rollback(Xid xid) throws XAException {
      real.rollback(xid);
    }

    @Override
    public void forget(Xid xid) throws XAException {
      real.forget(xid);
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
      return real.recover(flags);
    }

    @Override
    public boolean isSameRM(XAResource other) {
      return other == this;
    }

    @Override
    public int getTransactionTimeout() throws XAException {
      return real.getTransactionTimeout();
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
      return real.setTransactionTimeout(seconds);
    }
  }
}
