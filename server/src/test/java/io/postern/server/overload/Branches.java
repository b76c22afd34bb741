package io.postern.server.overload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** One application's transaction manager, which leaves XA branches prepared and completes them. */
final class Branches {
  private final String prefix;
  private final Dice dice;
  private final Progress progress;
  private final List<Branch> inDoubt = new ArrayList<>();
  private int started;

  private enum Step {
    PREPARING,
    PREPARED,
    COMMITTING,
    ROLLING_BACK
  }

  private static final class Branch {
    final Xid id;
    final Work work;
    Step step = Step.PREPARING;

    Branch(Xid id, Work work) {
      this.id = id;
      this.work = work;
    }
  }

  /** The sends and receives of a branch. */
  interface Body {
    void run(Session session) throws JMSException;
  }

  Branches(String prefix, Dice dice, Progress progress) {
    this.prefix = prefix;
    this.dice = dice;
    this.progress = progress;
  }

  /** Runs a branch, and commits it in one phase or leaves it prepared. */
  void run(XAConnection connection, Work work, Body body) throws JMSException, XAException {
    try (XASession session = connection.createXASession()) {
      XAResource resource = session.getXAResource();
      Xid id = new TextXid(prefix + "-" + started++);
      resource.start(id, XAResource.TMNOFLAGS);
      try {
        body.run(session);
      } catch (ResourceAllocationException refusal) {
        progress.refused(refusal);
      }
      resource.end(id, XAResource.TMSUCCESS);
      if (dice.oneIn(4)) {
        work.settling();
        resource.commit(id, true);
        work.committed();
      } else {
        prepare(resource, new Branch(id, work));
      }
    } catch (XAException failure) {
      if (failure.errorCode != XAException.XA_RBROLLBACK
          && failure.errorCode != XAException.XAER_RMERR) {
        throw failure;
      }
      inDoubt.removeIf(branch -> branch.work == work);
      work.rolledBack();
      progress.count("refused: an XA branch", 1);
    }
  }

  private void prepare(XAResource resource, Branch branch) throws XAException {
    inDoubt.add(branch);
    branch.work.inDoubt();
    if (resource.prepare(branch.id) == XAResource.XA_RDONLY) {
      inDoubt.remove(branch);
      branch.work.committed();
    } else {
      branch.step = Step.PREPARED;
      branch.work.backlogs().forEach(backlog -> backlog.holders++);
      progress.count("branches prepared", 1);
    }
  }

  void completeOne(XAConnection connection) throws JMSException, XAException {
    if (!inDoubt.isEmpty()) {
      try (XASession session = connection.createXASession()) {
        Branch branch = dice.pick(inDoubt);
        complete(session.getXAResource(), branch);
        branch.work.backlogs().forEach(backlog -> backlog.holders--);
      }
    }
  }

  private void complete(XAResource resource, Branch branch) throws XAException {
    if (dice.oneIn(3)) {
      branch.step = Step.ROLLING_BACK;
      resource.rollback(branch.id);
    } else {
      branch.step = Step.COMMITTING;
      resource.commit(branch.id, false);
    }
    completed(branch);
  }

  private void completed(Branch branch) {
    inDoubt.remove(branch);
    if (branch.step == Step.COMMITTING) {
      branch.work.committed();
    } else {
      branch.work.rolledBack();
    }
  }

  /** After a restart, the server must list exactly the branches that may be prepared. */
  void recover(XAConnection connection) throws JMSException, XAException {
    try (XASession session = connection.createXASession()) {
      XAResource resource = session.getXAResource();
      List<Xid> listed = new ArrayList<>();
      for (Xid id : resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
        String text = new String(id.getGlobalTransactionId(), UTF_8);
        if (text.startsWith(prefix)) {
          listed.add(new TextXid(text));
        }
      }
      for (Branch branch : dice.shuffled(inDoubt)) {
        if (listed.remove(branch.id)) {
          complete(resource, branch);
        } else {
          assertThat(branch.step).as("%s, which has gone", branch.id).isNotEqualTo(Step.PREPARED);
          completed(branch);
        }
      }
      assertThat(listed).as("branches that were completed, or never prepared").isEmpty();
    }
  }

  private record TextXid(String text) implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return text.getBytes(UTF_8);
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }
}
