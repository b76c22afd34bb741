package io.postern.server.overload;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends bursts in each of the ways that JMS has, and tells the oracle what became of them. */
final class Sender {
  private final Backlog reports;
  private final Progress progress;
  private int nextNumber;

  Sender(Backlog reports, Progress progress) {
    this.reports = reports;
    this.progress = progress;
  }

  /** Sends as part of some work, and stops at the first refusal, which it returns. */
  JMSException send(Session session, Work work, Burst burst, boolean transacted)
      throws JMSException {
    MessageProducer producer = session.createProducer(burst.target().destination());
    burst.shape().configure(producer);
    for (int i = 0; i < burst.count(); i++) {
      int number = nextNumber++;
      Work unit = transacted || !burst.shape().persistent() ? work : new Work(reports);
      List<Copy> copies = unit.send(number, burst.shape(), burst.target().backlogsFor(number));
      if (!transacted) {
        copies.forEach(Copy::becomeUncertain);
      }
      try {
        producer.send(burst.shape().create(session, number, reports.destination));
      } catch (ResourceAllocationException refusal) {
        Work.refused(copies);
        progress.refused(refusal);
        return refusal;
      }
      if (unit != work) {
        unit.committed();
      }
      progress.count("messages sent", 1);
    }
    return null;
  }

  /** Sends with no transaction. Closing the session confirms what is not persistent. */
  JMSException sendOneByOne(Connection connection, Burst burst) throws JMSException {
    Work work = new Work(reports);
    JMSException refusal;
    try (Session session = connection.createSession()) {
      refusal = send(session, work, burst, false);
    }
    work.committed();
    return refusal;
  }

  void sendAsynchronously(Connection connection, Burst burst) throws JMSException {
    List<Completion> completions = new ArrayList<>();
    try (Session session = connection.createSession()) {
      MessageProducer producer = session.createProducer(burst.target().destination());
      burst.shape().configure(producer);
      for (int i = 0; i < burst.count(); i++) {
        int number = nextNumber++;
        Completion completion = new Completion(number, burst);
        completions.add(completion);
        try {
          producer.send(burst.shape().create(session, number, reports.destination), completion);
        } catch (ResourceAllocationException refusal) {
          completion.failure.complete(refusal);
        }
      }
    }
    for (Completion completion : completions) {
      completion.record();
    }
  }

  private final class Completion implements CompletionListener {
    private final CompletableFuture<Exception> failure = new CompletableFuture<>();
    private final Work work = new Work(reports);
    private final List<Copy> copies;

    Completion(int number, Burst burst) {
      copies = work.send(number, burst.shape(), burst.target().backlogsFor(number));
      work.settling();
    }

    @Override
    public void onCompletion(Message message) {
      failure.complete(null);
    }

    @Override
    public void onException(Message message, Exception exception) {
      failure.complete(exception);
    }

    void record() throws JMSException {
      Exception exception = failure.join();
      if (exception == null) {
        work.committed();
        progress.count("messages sent", 1);
      } else if (exception instanceof ResourceAllocationException refusal) {
        Work.refused(copies);
        progress.refused(refusal);
      } else {
        throw (JMSException) exception;
      }
    }
  }

  /** Commits a transaction that has sent, and says whether the server had room for it. */
  boolean commit(Session session, Work work) throws JMSException {
    work.settling();
    try {
      session.commit();
      work.committed();
      return true;
    } catch (TransactionRolledBackException refusal) {
      work.rolledBack();
      progress.refused(refusal);
      return false;
    }
  }

  /** Sends in one transaction, and says whether all of it was taken. */
  boolean sendAndCommit(Connection connection, Burst burst) throws JMSException {
    try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
      Work work = new Work(reports);
      JMSException refusal = send(session, work, burst, true);
      return commit(session, work) && refusal == null;
    }
  }
}
