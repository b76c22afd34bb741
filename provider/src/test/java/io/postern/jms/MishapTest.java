package io.postern.jms;

import static io.postern.jms.Fixture.PATIENCE_MS;
import static io.postern.jms.Fixture.inBackground;
import static io.postern.jms.Fixture.next;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.transport.frame.SessionFrame.OpenConsumer;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Calls that a lost link, a close or an undeclared exception catches half done. */
class MishapTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  /** Throws a checked exception undeclared, as Kotlin and Groovy do. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> void raise(Exception error) throws E {
    throw (E) error;
  }

  @Test
  void aBrowserOpensThoughItsRequestIsLost() throws Exception {
    qm.put(qm.queue, "one");
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    qm.proxy.loseRequest(OpenConsumer.class::isInstance);
    Future<Boolean> found =
        inBackground(() -> session.createBrowser(qm.queue).getEnumeration().hasMoreElements());
    assertThat(found.get(PATIENCE_MS, MILLISECONDS)).isTrue();
  }

  @Test
  void aBadSelectorIsRefusedThoughTheFirstAnswerIsLost() throws Exception {
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    qm.proxy.loseReply(OpenConsumer.class::isInstance);
    assertThatThrownBy(() -> session.createConsumer(qm.queue, "a = = 1"))
        .isInstanceOf(InvalidSelectorException.class);
  }

  @Test
  void aListenerGoesOnAfterACheckedException() throws Exception {
    qm.put(qm.queue, "one");
    BlockingQueue<Message> seen = new LinkedBlockingQueue<>();
    Semaphore failures = new Semaphore(1);
    qm.session(Session.AUTO_ACKNOWLEDGE)
        .createConsumer(qm.queue)
        .setMessageListener(
            message -> {
              seen.add(message);
              if (failures.tryAcquire()) {
                raise(new IOException("the first time fails"));
              }
            });
    assertThat(next(seen).getJMSRedelivered()).isFalse();
    assertThat(next(seen).getJMSRedelivered()).isTrue();
  }

  @Test
  void aSendIsNotCalledFailedBecauseItsCompletionListenerThrew() throws Exception {
    Session session = qm.session(Session.AUTO_ACKNOWLEDGE);
    BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
    Message message = session.createMessage();
    session
        .createProducer(qm.queue)
        .send(message, then(outcomes, () -> raise(new JMSException("its own trouble"))));
    session.close();
    assertThat(outcomes).containsExactly(message);
  }

  @RepeatedTest(20)
  void aCommitThatRacesWithCloseTellsTheTruthAndSparesTheConnection() throws Exception {
    Connection connection = qm.connect(qm.factory("reconnectMs=0"));
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    Semaphore gate = new Semaphore(0);
    session
        .createProducer(qm.queue)
        .send(
            session.createTextMessage("one"),
            then(new LinkedBlockingQueue<>(), gate::acquireUninterruptibly));
    Future<?> closed =
        inBackground(
            () -> {
              session.close();
              return null;
            });
    Future<List<String>> committed =
        inBackground(
            () -> {
              try {
                session.commit();
                return List.of("one");
              } catch (IllegalStateException tooLate) {
                return List.of();
              }
            });
    gate.release();
    closed.get(PATIENCE_MS, MILLISECONDS);
    List<String> expected = committed.get(PATIENCE_MS, MILLISECONDS);
    assertThat(qm.drain(qm.queue)).isEqualTo(expected);
    assertThat(connection.createSession().createConsumer(qm.queue).receiveNoWait()).isNull();
  }

  private static CompletionListener then(BlockingQueue<Object> outcomes, Runnable afterSuccess) {
    return new CompletionListener() {
      @Override
      public void onCompletion(Message message) {
        outcomes.add(message);
        afterSuccess.run();
      }

      @Override
      public void onException(Message message, Exception error) {
        outcomes.add(error);
      }
    };
  }
}
