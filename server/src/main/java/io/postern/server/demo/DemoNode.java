package io.postern.server.demo;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A queue manager, and the programs that use it through JMS. The demo's thread owns it. */
final class DemoNode {
  final String name;

  private final DemoRun demo;
  private final Path data;
  private final String definitions;
  private volatile @Nullable QueueManager manager;
  private int port;

  DemoNode(DemoRun demo, String name, Path data, String definitions) {
    this.demo = demo;
    this.name = name;
    this.data = data;
    this.definitions = definitions;
  }

  /** Starts it on a free port, or again on the one that it had. */
  void start() throws IOException {
    manager = QueueManager.builder(name).data(data).listen(port).mqsc(definitions).start();
    port = manager().port();
    say("starts on port " + port);
  }

  void stop() {
    if (manager != null) {
      manager.close();
    }
  }

  private QueueManager manager() {
    return Objects.requireNonNull(manager);
  }

  PosternConnectionFactory factory() {
    return new PosternConnectionFactory(manager().url());
  }

  void say(String what) {
    demo.say(name, what);
  }

  /** Defines a channel each way, each on a transmission queue that is named like its far end. */
  void defineChannels(DemoNode other) {
    defineChannelTo(other);
    other.defineChannelTo(this);
  }

  private void defineChannelTo(DemoNode other) {
    other.manager().mqsc("DEFINE CHANNEL(%s) CHLTYPE(RCVR)".formatted(channelTo(other)));
    manager()
        .mqsc(
            """
            DEFINE QLOCAL(%1$s) USAGE(XMITQ)
            DEFINE CHANNEL(%2$s) CHLTYPE(SDR) XMITQ(%1$s) CONNAME('localhost(%3$s)')
            """
                .formatted(other.name, channelTo(other), other.port));
  }

  String channelTo(DemoNode other) {
    return name + "." + other.name;
  }

  /** Sends a persistent message, and returns its id. A request names a queue for its reply. */
  String send(String queue, String text, @Nullable String replyTo) throws JMSException {
    try (JMSContext context = factory().createContext()) {
      Message message = context.createTextMessage(text);
      message.setJMSReplyTo(replyTo == null ? null : context.createQueue(replyTo));
      context.createProducer().send(context.createQueue(queue), message);
      say("a program sends \"%s\" to %s".formatted(text, queue));
      return message.getJMSMessageID();
    }
  }

  /** Receives the next message of a queue, which must have this text. */
  Message receive(String queue, String text) throws JMSException {
    try (JMSContext context = factory().createContext()) {
      Message message =
          context.createConsumer(context.createQueue(queue)).receive(DemoRun.TIMEOUT_MS);
      DemoRun.check(message == null ? null : message.getBody(String.class), text);
      say("a program receives \"%s\" from %s".formatted(text, queue));
      return Objects.requireNonNull(message);
    }
  }

  /** Receives a reply from REPLIES, which must have this text and answer this request. */
  void receiveReply(String text, String requestId) throws JMSException {
    DemoRun.check(receive("REPLIES", text).getJMSCorrelationID(), requestId);
  }

  void reply(Message request, String text) throws JMSException {
    try (JMSContext context = factory().createContext()) {
      context
          .createProducer()
          .setJMSCorrelationID(request.getJMSMessageID())
          .send(request.getJMSReplyTo(), text);
      say("it replies \"%s\" to %s".formatted(text, request.getJMSReplyTo()));
    }
  }

  /** Shows a channel's hop once the far end has confirmed the message with this number. */
  void awaitHop(DemoNode to, int sequence, String what) throws InterruptedException {
    awaitDisplay("CHSTATUS(" + channelTo(to) + ")", "LSTSEQNO(" + sequence + ")");
    demo.say(name + " -> " + to.name, "channel " + channelTo(to) + " carries " + what);
  }

  /** Waits until an MQSC DISPLAY command shows an attribute's value. */
  void awaitDisplay(String object, String value) throws InterruptedException {
    long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(DemoRun.TIMEOUT_MS);
    String command = "DISPLAY " + object;
    for (String shown = ""; !shown.contains(value); shown = manager().mqsc(command)) {
      if (System.nanoTime() - deadlineNs > 0) {
        DemoRun.check(shown, value);
      }
      Thread.sleep(5);
    }
  }
}
