package io.postern.server.migration;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Another provider, as its JNDI shows it. Any thread may call it. */
public final class ForeignProvider {
  private final Properties environment;
  private final ClassLoader classes;
  private final String factoryName;

  private ForeignProvider(Properties environment, ClassLoader classes, String factoryName) {
    this.environment = environment;
    this.classes = classes;
    this.factoryName = factoryName;
  }

  public static ForeignProvider load(Path jndi, String classPath, String factoryName)
      throws IOException {
    Properties environment = new Properties();
    environment.load(new StringReader(Files.readString(jndi).replaceFirst("^\uFEFF", "")));
    if (!environment.containsKey(Context.INITIAL_CONTEXT_FACTORY)) {
      throw new IllegalArgumentException(
          jndi + " does not name a provider. Set " + Context.INITIAL_CONTEXT_FACTORY + " in it");
    }
    return new ForeignProvider(environment, ProviderClassLoader.of(classPath), factoryName);
  }

  ClassLoader classes() {
    return classes;
  }

  Connection connect() throws JMSException, NamingException {
    ConnectionFactory factory = lookUp(factoryName, ConnectionFactory.class);
    String user = environment.getProperty(Context.SECURITY_PRINCIPAL);
    return user == null
        ? factory.createConnection()
        : factory.createConnection(user, environment.getProperty(Context.SECURITY_CREDENTIALS));
  }

  Destination destination(String name) throws NamingException {
    return lookUp(name, Destination.class);
  }

  /** A remote context dies with its server, so none is kept. */
  @SuppressWarnings("BanJNDI") // The names are the operator's own, and never come from a message.
  private <T> T lookUp(String name, Class<T> type) throws NamingException {
    Context context = new InitialContext(environment);
    try {
      Object found = context.lookup(name);
      Object adapted = JavaxAdapter.toJakarta(found);
      if (!type.isInstance(adapted)) {
        throw new NamingException(
            "%s is a %s, not a %s"
                .formatted(name, found.getClass().getName(), type.getSimpleName()));
      }
      return type.cast(adapted);
    } finally {
      context.close();
    }
  }
}
