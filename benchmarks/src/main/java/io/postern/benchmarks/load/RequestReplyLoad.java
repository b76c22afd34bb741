package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** One request at a time, each answered by a second connection. The figure counts round trips. */
enum RequestReplyLoad implements Load {
  /** Non-persistent, with one standing consumer of the replies. */
  TEMPORARY_QUEUE,

  /** Persistent, with a new consumer for each reply, on a shared queue full of stale ones. */
  BY_SELECTOR;

  private static final int STALE_REPLIES = 20_000;

  private interface Replies {
    Message await(String correlationId) throws JMSException;
  }

  @Override
  public boolean persistent() {
    return this == BY_SELECTOR;
  }

  @Override
  public Measurement run(Trial trial) throws Exception {
    String requests = Trial.uniqueName();
    serve(trial, requests);
    Session session = trial.session(Session.AUTO_ACKNOWLEDGE);
    if (this == TEMPORARY_QUEUE) {
      Queue replies = session.createTemporaryQueue();
      MessageConsumer standing = session.createConsumer(replies);
      return ask(trial, session, requests, replies, id -> BacklogLoad.next(standing));
    }
    Queue replies = session.createQueue(Trial.uniqueName());
    BacklogLoad stale = new BacklogLoad(trial, replies.getQueueName(), STALE_REPLIES);
    stale.put(true);
    Measurement measurement =
        ask(
            trial,
            session,
            requests,
            replies,
            id -> {
              try (MessageConsumer consumer =
                  session.createConsumer(replies, "JMSCorrelationID='" + id + "'")) {
                return BacklogLoad.next(consumer);
              }
            });
    stale.takeAll();
    return measurement;
  }

  private Measurement ask(
      Trial trial, Session session, String requests, Queue replyTo, Replies replies)
      throws Exception {
    MessageProducer producer = session.createProducer(session.createQueue(requests));
    producer.setDeliveryMode(Flow.deliveryMode(persistent()));
    Payload payload = new BytesPayload(trial.command().bytes());
    AtomicLong answered = new AtomicLong();
    Semaphore stop = new Semaphore(0);
    Thread requester =
        trial.start(
            () -> {
              for (long number = 1; stop.availablePermits() == 0; number++) {
                Message request = payload.create(session, number);
                request.setJMSReplyTo(replyTo);
                producer.send(request);
                String id = request.getJMSMessageID();
                Message reply = replies.await(id);
                if (!id.equals(reply.getJMSCorrelationID()) || payload.check(reply) != number) {
                  throw new IllegalStateException("Request " + number + " got another's reply");
                }
                answered.set(number);
              }
            });
    Measurement measurement = trial.measure(answered::get);
    stop.release();
    requester.join();
    return measurement;
  }

  private void serve(Trial trial, String requests) throws JMSException {
    Session session = trial.session(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(session.createQueue(requests));
    MessageProducer producer = session.createProducer(null);
    producer.setDeliveryMode(Flow.deliveryMode(persistent()));
    Payload payload = new BytesPayload(trial.command().bytes());
    trial.receive(
        consumer::receive,
        request -> {
          Message reply = payload.create(session, payload.check(request));
          reply.setJMSCorrelationID(request.getJMSMessageID());
          producer.send(request.getJMSReplyTo(), reply);
        });
  }
}
