package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Program;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.nio.file.Path;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A queue holds a message that is longer than its consumer's heap, between two short ones. */
class SmallConsumerIT {
  private static final int HEAP_MB = 24;

  @ParameterizedTest
  @CsvSource({
    "transacted, first 2218 2218 last, BAD",
    "automatic,  first 2218 2218 last, BAD",
    "listener,   first last,           BAD",
    "browser,    first 2218 last,      IN"
  })
  void theLongOneIsAnErrorThatIsNeitherLostNorInTheWay(
      String style, String events, String keptOn, @TempDir Path data) throws Exception {
    String script = "DEFINE QLOCAL(BAD)\nDEFINE QLOCAL(IN) BOTHRESH(2) BOQNAME(BAD)";
    try (QueueManager manager =
            QueueManager.builder("QM1").data(data).mqsc(script).listen(0).start();
        JMSContext context = new PosternConnectionFactory(manager.url()).createContext()) {
      Queue in = context.createQueue("IN");
      context.createProducer().send(in, "first");
      context.createProducer().setProperty("long", true).send(in, new byte[HEAP_MB << 20]);
      context.createProducer().send(in, "last");

      try (Program consumer =
          Program.application(
              Consumer.class, "-Xmx" + HEAP_MB + "m", manager.url() + "?reconnectMs=0", style)) {
        String output = consumer.awaitSuccess();
        assertThat(output.lines().filter(line -> line.matches("first|last|2218")))
            .containsExactly(events.split(" "));
        assertThat(output).contains("does not fit in this JVM's heap");
      }
      assertThat(
              context
                  .createConsumer(context.createQueue(keptOn), "long")
                  .receiveBody(byte[].class, 60_000)
                  .length)
          .isEqualTo(HEAP_MB << 20);
    }
  }

  @Test
  void commandsLeaveTheLongOneAndDealWithTheRest(@TempDir Path data) throws Exception {
    String script = "DEFINE QLOCAL(IN)\nDEFINE QLOCAL(OUT)";
    try (QueueManager manager =
            QueueManager.builder("QM1").data(data).mqsc(script).listen(0).start();
        JMSContext context = new PosternConnectionFactory(manager.url()).createContext()) {
      Queue in = context.createQueue("IN");
      context.createProducer().send(in, "first").send(in, new byte[HEAP_MB << 20]).send(in, "last");

      assertThat(failing(data, "browse", "IN", "--json"))
          .contains("first", "last", "1 more did not fit");
      assertThat(failing(data, "export", "IN", data.resolve("export").toString()))
          .contains("Exported 2", "Left 1: They did not fit");
      assertThat(failing(data, "get", "IN")).contains("first", "next message did not fit");

      JMSConsumer rest = context.createConsumer(in);
      assertThat(rest.receiveBody(byte[].class, 60_000).length).isEqualTo(HEAP_MB << 20);
      assertThat(rest.receiveBody(String.class, 60_000)).isEqualTo("last");
      assertThat(rest.receiveNoWait()).isNull();
    }
  }

  /** Runs a command in the small heap, and gives what it printed as it failed. */
  private static String failing(Path data, String... arguments) {
    ProcessBuilder builder =
        Program.java(List.of("-Xmx" + HEAP_MB + "m", "-jar", Program.jar().toString()));
    builder.command().addAll(List.of(arguments));
    builder.command().add("--data=" + data);
    try (Program command = new Program(builder)) {
      assertThat(command.awaitExit()).as(command.output()).isOne();
      return command.output();
    }
  }

  /** Prints each text and each error code, up to the text "last". */
  static final class Consumer {
    private Consumer() {}

    public static void main(String[] arguments) throws Exception {
      String style = arguments[1];
      int mode =
          style.equals("transacted") ? JMSContext.SESSION_TRANSACTED : JMSContext.AUTO_ACKNOWLEDGE;
      try (JMSContext context = new PosternConnectionFactory(arguments[0]).createContext(mode)) {
        Queue in = context.createQueue("IN");
        if (style.equals("browser")) {
          Enumeration<?> messages = context.createBrowser(in).getEnumeration();
          print(context, () -> (Message) messages.nextElement());
        } else if (style.equals("listener")) {
          BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
          context.createConsumer(in).setMessageListener(messages::add);
          print(context, messages::take);
        } else {
          print(context, context.createConsumer(in)::receive);
        }
      }
    }

    private static void print(JMSContext context, Callable<Message> next) throws Exception {
      String text = "";
      while (!text.equals("last")) {
        try {
          text = next.call().getBody(String.class);
          System.out.println(text);
        } catch (ResourceAllocationRuntimeException e) {
          System.out.println(e.getErrorCode());
          System.out.println(e.getMessage());
        }
        if (context.getTransacted()) {
          context.commit(); // Even after the error, which must not remove the long message.
        }
      }
    }
  }
}
