package io.postern.server;

import io.postern.jms.client.ClientConsumer;
import io.postern.jms.client.ClientSession;
import io.postern.server.messages.Addresses;
import io.postern.server.messages.MessageView;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.Refusal;
import io.postern.transport.Utf8;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Source;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Consumes messages. Each is removed only after it has been written out. */
@Command(
    name = "get",
    description = "Take messages, and print the body of each: text as it is, bytes in Base64.")
final class GetCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Selection selection = new Selection();
  @Mixin private Output output = new Output();

  @Parameters(paramLabel = "DESTINATION", description = "A queue, or a URI.")
  private String destination = "";

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long to wait for the next message. Default: 0.")
  private double waitSeconds;

  @Option(names = "--raw", description = "Write each body's bytes, with nothing between them.")
  private boolean raw;

  @Override
  public Integer call() throws IOException {
    Source source = Source.consuming(Addresses.parse(destination), selection.selector());
    try (OperatorConnection connection = manager.connectWithoutAutoDefine()) {
      ClientSession session = connection.openSession();
      ClientConsumer consumer = session.open(source);
      for (long left = selection.count(); left > 0; ) {
        List<Deliver> page = nextPage(consumer, left);
        if (page.isEmpty()) {
          break;
        }
        page.forEach(this::print);
        Output.checkWritten();
        session.commit();
        left -= page.size();
      }
    }
    return ExitCode.OK;
  }

  private List<Deliver> nextPage(ClientConsumer consumer, long limit) {
    try {
      List<Deliver> page = consumer.nextPage(limit);
      if (!page.isEmpty() || waitSeconds <= 0) {
        return page;
      }
      consumer.awaitPage(Math.round(waitSeconds * 1e9));
      return consumer.nextPage(limit);
    } catch (Refusal refusal) {
      OperatorConnection.requireTooLong(refusal);
      throw OperatorConnection.tooLong("The next message");
    }
  }

  private void print(Deliver delivery) {
    if (raw) {
      ByteBuffer body = delivery.message().body();
      if (body != null) {
        System.out.write(delivery.message().bytes(), body.position(), body.remaining());
      }
      return;
    }
    Map<String, Object> view = MessageView.of(delivery, Integer.MAX_VALUE);
    if (output.isJson()) {
      Output.json(view);
      return;
    }
    String body = Output.compact(view.getOrDefault("body", view.getOrDefault("bodyBase64", "")));
    if (Output.terminal() != null) {
      body.lines().map(Output::plain).forEach(System.out::println);
    } else {
      System.out.writeBytes(Utf8.encode(body + "\n"));
    }
  }
}
