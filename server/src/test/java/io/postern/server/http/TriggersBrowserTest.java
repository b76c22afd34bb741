package io.postern.server.http;

import jakarta.jms.JMSContext;
import java.util.List;
import org.junit.jupiter.api.Test;

class TriggersBrowserTest extends ConsoleInBrowser {
  private static final String OBJECTS =
      """
      DEFINE PROCESS(P) APPLICID('p')
      DEFINE QLOCAL(INIT)
      DEFINE QLOCAL(CHOOSY)
      DEFINE QLOCAL(UNREAD)
      DEFINE QLOCAL(SHUT) PUT(DISABLED)
      DEFINE QLOCAL(T.NOGET) TRIGGER INITQ(INIT) PROCESS(P) GET(DISABLED)
      DEFINE QLOCAL(T.NOPROCESS) TRIGGER INITQ(INIT)
      DEFINE QLOCAL(T.BADPROCESS) TRIGGER INITQ(INIT) PROCESS(MISSING)
      DEFINE QLOCAL(T.NOINITQ) TRIGGER PROCESS(P)
      DEFINE QLOCAL(T.BADINITQ) TRIGGER INITQ(MISSING) PROCESS(P)
      DEFINE QLOCAL(T.SHUT) TRIGGER INITQ(SHUT) PROCESS(P)
      DEFINE QLOCAL(T.UNREAD) TRIGGER INITQ(UNREAD) PROCESS(P)
      DEFINE QLOCAL(T.UNSERVED) TRIGGER INITQ(CHOOSY) PROCESS(P)
      DEFINE QLOCAL(T.SHALLOW) TRIGGER INITQ(INIT) PROCESS(P) TRIGTYPE(DEPTH) TRIGDPTH(9)
      DEFINE QLOCAL(T.HUMBLE) TRIGGER INITQ(INIT) PROCESS(P) TRIGMPRI(9)
      DEFINE QLOCAL(T.UNSELECTED) TRIGGER INITQ(INIT) PROCESS(P) TRIGSEL('n = 9')
      DEFINE QLOCAL(T.EMPTY) TRIGGER INITQ(INIT) PROCESS(P)
      """;

  @Test
  void eachTriggerThatDoesNotFireNamesItsCause() {
    mqsc(OBJECTS);
    try (JMSContext monitor = served.connect()) {
      monitor.createConsumer(monitor.createQueue("INIT")).setMessageListener(message -> {});
      monitor.createConsumer(monitor.createQueue("CHOOSY"), "1 = 2").setMessageListener(m -> {});
      for (String queue : List.of("T.UNSERVED", "T.SHALLOW", "T.HUMBLE", "T.UNSELECTED")) {
        send(queue, List.of("work"));
      }
      visit("triggers", "Triggered queues");
      expectRow("T.NOGET", "Unusable", "GET(DISABLED)");
      expectRow("T.NOPROCESS", "has no PROCESS");
      expectRow("T.BADPROCESS", "PROCESS(MISSING) is not defined");
      expectRow("T.NOINITQ", "has no INITQ");
      expectRow("T.BADINITQ", "INITQ(MISSING) is not defined");
      expectRow("T.SHUT", "PUT(DISABLED)");
      expectRow("T.UNREAD", "No monitor", "reads UNREAD");
      expectRow("T.UNSERVED", "No monitor", "PROCESS(P)");
      expectRow("T.SHALLOW", "Held back", "TRIGDPTH");
      expectRow("T.HUMBLE", "Held back", "TRIGMPRI");
      expectRow("T.UNSELECTED", "Held back", "TRIGSEL");
      expectRow("T.EMPTY", "Armed");
    }
  }
}
