package io.postern.samples;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Uses no class of Postern's. The settings could as well be in a file named jndi.properties. */
public final class Jndi {
  private Jndi() {}

  @SuppressWarnings("BanJNDI") // The names are fixed, and this context is held in memory.
  public static void main(String[] args) throws NamingException {
    Properties settings = new Properties();
    settings.put(Context.INITIAL_CONTEXT_FACTORY, "io.postern.jndi.PosternInitialContextFactory");
    settings.put("connectionFactory.factory", args.length > 0 ? args[0] : "vm://QM1");
    settings.put("queue.greetings", "GREETINGS");

    Context names = new InitialContext(settings);
    ConnectionFactory factory = (ConnectionFactory) names.lookup("factory");
    Queue greetings = (Queue) names.lookup("greetings");
    try (JMSContext context = factory.createContext()) {
      context.createProducer().send(greetings, "hello");
      System.out.println("Received " + context.createConsumer(greetings).receiveBody(String.class));
    }
  }
}
