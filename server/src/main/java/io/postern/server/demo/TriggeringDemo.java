package io.postern.server.demo;

import io.postern.activation.Activator;
import io.postern.activation.ListenerFactory;
import io.postern.server.bridge.Call;
import io.postern.server.bridge.ProgramBridge;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Two queue managers send to a third, where no program runs until a message starts it. The demo's
 * thread owns it, and the programs report to that thread.
 */
final class TriggeringDemo {
  private static final String HOST =
      """
      DEFINE QLOCAL(INITQ)
      DEFINE PROCESS(K)
      DEFINE PROCESS(L)
      DEFINE PROCESS(BRIDGE) APPLTYPE(CICS)
      DEFINE QLOCAL(ORDERS) TRIGGER INITQ(INITQ) PROCESS(K)
      DEFINE QLOCAL(CLAIMS) TRIGGER INITQ(INITQ) PROCESS(L)
      DEFINE QLOCAL(REQUESTS) TRIGGER INITQ(INITQ) PROCESS(BRIDGE)
      """;

  private final DemoRun demo;
  private final BlockingQueue<String> reports = new LinkedBlockingQueue<>();

  TriggeringDemo(DemoRun demo) {
    this.demo = demo;
  }

  void run() throws IOException, JMSException, InterruptedException {
    demo.heading("Messages start programs");
    DemoNode east = demo.open("EAST", "DEFINE QLOCAL(REPLIES)");
    DemoNode west = demo.open("WEST", "DEFINE QLOCAL(REPLIES)");
    DemoNode host = demo.open("HOST", HOST);
    east.defineChannels(host);
    west.defineChannels(host);
    startMonitors(host);
    host.awaitDisplay("QSTATUS(ORDERS)", "IPPROCS(0)");
    host.awaitDisplay("QSTATUS(CLAIMS)", "IPPROCS(0)");
    host.say("nothing reads ORDERS or CLAIMS; one initiation queue, INITQ, serves both");

    String order = east.send("queue://HOST/ORDERS", "order 3", "REPLIES");
    east.awaitHop(host, 1, "the request");
    relay(host, "ORDERS triggers, and the monitor on INITQ starts program K");
    relay(host, "K takes \"order 3\" and replies to queue://EAST/REPLIES");
    host.awaitHop(east, 1, "the reply");
    east.receiveReply("order 3 shipped", order);

    String claim = west.send("queue://HOST/CLAIMS", "claim 4", "REPLIES");
    west.awaitHop(host, 1, "the request");
    relay(host, "CLAIMS triggers, and the monitor on INITQ starts program L");
    relay(host, "L takes \"claim 4\" and replies to queue://WEST/REPLIES");
    host.awaitHop(west, 1, "the reply");
    west.receiveReply("claim 4 settled", claim);

    demo.heading("The program bridge answers a request: a program's name, then its COMMAREA");
    String request = east.send("queue://HOST/REQUESTS", "INTEREST001000", "REPLIES");
    east.awaitHop(host, 2, "the request");
    relay(host, "a bridge task links to program INTEREST with COMMAREA 001000");
    host.awaitHop(east, 2, "the reply");
    east.receiveReply("INTEREST001050", request);

    for (String queue : List.of("ORDERS", "CLAIMS", "REQUESTS")) {
      host.awaitDisplay("QSTATUS(" + queue + ")", "IPPROCS(0)");
    }
    host.say("its queues are empty, so K, L and the bridge task have ended");
  }

  private void startMonitors(DemoNode host) throws JMSException {
    demo.atEnd(
        new Activator(host.factory())
                .initiationQueue("INITQ")
                .maxListeners(1)
                .idle(Duration.ofMillis(200))
                .register("K", program("shipped"))
                .register("L", program("settled"))
                .start()
            ::close);
    demo.atEnd(
        new ProgramBridge(host.factory())
                .initiationQueue("INITQ")
                .program("INTEREST", this::addInterest)
                .start()
            ::close);
  }

  private ListenerFactory program(String outcome) {
    return (session, trigger) -> {
      reports.add(
          "%s triggers, and the monitor on INITQ starts program %s"
              .formatted(trigger.queue(), trigger.process()));
      return request -> {
        try (MessageProducer producer = session.createProducer(request.getJMSReplyTo())) {
          String text = request.getBody(String.class);
          Message reply = session.createTextMessage(text + " " + outcome);
          reply.setJMSCorrelationID(request.getJMSMessageID());
          producer.send(reply);
          reports.add(
              "%s takes \"%s\" and replies to %s"
                  .formatted(trigger.process(), text, request.getJMSReplyTo()));
        } catch (JMSException e) {
          throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
        }
      };
    };
  }

  private void addInterest(Call call) {
    String balance = new String(call.commarea().array(), call.charset());
    reports.add(
        "a bridge task links to program %s with COMMAREA %s".formatted(call.program(), balance));
    String raised = String.format(Locale.ROOT, "%06d", Integer.parseInt(balance) * 105 / 100);
    call.commarea().put(raised.getBytes(call.charset()));
  }

  /** Shows what a program reports next, which must be this. */
  private void relay(DemoNode host, String report) throws InterruptedException {
    DemoRun.check(reports.poll(DemoRun.TIMEOUT_MS, TimeUnit.MILLISECONDS), report);
    host.say(report);
  }
}
