package io.postern.server.bridge;

import io.postern.jms.PosternQueue;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A unit of work that ends in a session's transaction. */
final class SessionUnit extends UnitOfWork {
  private static final Logger LOG = LoggerFactory.getLogger(SessionUnit.class);

  private final List<BufferedSend> sends = new ArrayList<>();
  private final List<Participant> participants = new ArrayList<>();
  private boolean ended;

  private record BufferedSend(Queue queue, ByteBuffer body) {}

  @Override
  public synchronized void send(String queue, byte[] body) {
    checkOpen();
    sends.add(new BufferedSend(new PosternQueue(queue), ByteBuffer.wrap(body.clone())));
  }

  @Override
  public synchronized void enlist(Participant participant) {
    checkOpen();
    participants.add(participant);
  }

  private void checkOpen() {
    if (ended) {
      throw new IllegalStateException("The unit of work has ended");
    }
  }

  private synchronized void end() {
    ended = true;
  }

  /** Commits the participants, and adds the sends to the session's transaction. */
  void commit(Session session) throws JMSException, Failure {
    end();
    try {
      // A single send cannot be undone, so every queue is checked before the first send.
      for (BufferedSend send : sends) {
        session.createProducer(send.queue()).close();
      }
      while (!participants.isEmpty()) {
        participants.get(0).commit();
        participants.remove(0);
      }
    } catch (Exception e) {
      LOG.warn("A unit of work cannot commit", e);
      throw Failure.bridge(Failure.BACKED_OUT, "The unit of work could not commit. See the log");
    }
    try (MessageProducer producer = session.createProducer(null)) {
      for (BufferedSend send : sends) {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(send.body().array());
        producer.send(send.queue(), message);
      }
    }
  }

  /** Backs out whatever has not committed. */
  void backOut() {
    end();
    for (Participant participant : participants) {
      try {
        participant.backOut();
      } catch (Exception e) {
        LOG.error("A participant of a unit of work failed to back out", e);
      }
    }
    participants.clear();
  }
}
