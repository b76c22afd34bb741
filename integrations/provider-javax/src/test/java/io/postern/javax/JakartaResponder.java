package io.postern.javax;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.function.Consumer;

/** Answers one request at a URL, through the Jakarta client of its own class loader. */
public final class JakartaResponder implements Consumer<String> {
  @Override
  public void accept(String url) {
    try (JMSContext context = factory(url).createContext()) {
      Message request = context.createConsumer(context.createQueue("REQUESTS")).receive(30_000);
      String reply =
          "%s %s from %s"
              .formatted(
                  request.getBody(String.class),
                  request.getObjectProperty("amount"),
                  context.getMetaData().getJMSVersion());
      context.createProducer().send(request.getJMSReplyTo(), reply);
    } catch (JMSException | ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private static ConnectionFactory factory(String url) throws ReflectiveOperationException {
    return (ConnectionFactory)
        Class.forName("io.postern.jms.PosternConnectionFactory")
            .getConstructor(String.class)
            .newInstance(url);
  }
}
