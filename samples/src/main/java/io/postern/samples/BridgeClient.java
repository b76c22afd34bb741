package io.postern.samples;

import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.bridge.Call;
import io.postern.server.bridge.ProgramBridge;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Locale;

/** Calls a program through the bridge, with an EBCDIC COMMAREA. */
public final class BridgeClient {
  private BridgeClient() {}

  public static void main(String[] args) throws IOException, JMSException {
    String definitions =
        """
    DEFINE PROCESS(BRIDGE) APPLTYPE(CICS) REPLACE
    DEFINE QLOCAL(REQUESTS) TRIGGER PROCESS(BRIDGE) +
           INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE) REPLACE
    """;
    try (QueueManager manager = QueueManager.builder("HOST").mqsc(definitions).start()) {
      PosternConnectionFactory factory = new PosternConnectionFactory(manager.url());
      TriggerMonitor bridge =
          new ProgramBridge(factory).program("UPPER", BridgeClient::upper).start();
      try (bridge;
          JMSContext context = factory.createContext()) {
        System.out.println("The COMMAREA is now " + call(context, "UPPER", "hello"));
      }
    }
  }

  /** The client. A request and its reply are the program's name in 8 bytes, then the COMMAREA. */
  private static String call(JMSContext context, String program, String commarea) {
    Charset ebcdic = Charset.forName("IBM037");
    Queue replies = context.createTemporaryQueue();
    context
        .createProducer()
        .setJMSReplyTo(replies)
        .setProperty("JMS_IBM_Character_Set", ebcdic.name())
        .send(
            context.createQueue("REQUESTS"),
            "%-8s%s".formatted(program, commarea).getBytes(ebcdic));
    return new String(context.createConsumer(replies).receiveBody(byte[].class), ebcdic)
        .substring(8);
  }

  /** The program. */
  private static void upper(Call call) {
    String text = new String(call.commarea().array(), call.charset());
    call.commarea().put(text.toUpperCase(Locale.ROOT).getBytes(call.charset()));
  }
}
