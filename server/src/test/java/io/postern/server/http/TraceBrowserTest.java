package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.util.List;
import org.junit.jupiter.api.Test;

class TraceBrowserTest extends ConsoleInBrowser {
  private static final String LOOKUP = "//input[@aria-label='Message or correlation id']";

  @Test
  void aTraceIsSwitchedOnSearchedByEitherIdAndSwitchedOff() throws JMSException {
    mqsc("DEFINE QLOCAL('Orders')");
    visit("queue/Orders", "Depth");
    press("Start tracing");
    expect("Stop tracing");
    String id;
    try (JMSContext work = connect("billing", JMSContext.SESSION_TRANSACTED)) {
      Queue queue = work.createQueue("Orders");
      work.createProducer().setJMSCorrelationID("order/7").send(queue, "paid");
      work.commit();
      id = work.createConsumer(queue).receive(60_000).getJMSMessageID();
      work.commit();
    }
    send("Orders", List.of("unpaid"));
    visit("trace", "The latest events");
    expectColumn("Event", "Put", "Consumed", "Delivered", "Put");
    for (String wanted : List.of(id, "order/7")) {
      browser.type(LOOKUP, "unknown" + ENTER);
      expect("No event has this id");
      browser.type(LOOKUP, wanted + ENTER);
      expectColumn("Event", "Put", "Delivered", "Consumed");
      expectRow("Consumed", "billing", id);
    }
    visit("queue/Orders", "unpaid");
    press("Stop tracing");
    expect("Start tracing");
    assertThat(mqsc("DISPLAY QLOCAL('Orders') MSGTRACE")).contains("MSGTRACE(OFF)");
  }
}
