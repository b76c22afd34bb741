package io.postern.server.migration;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.StringReader;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Another provider, as its JNDI shows it. Any thread may call it. */
public final class ForeignProvider {
  private final Properties environment = new Properties();
  private final ClassLoader classes;
  private final String factoryName;

  public ForeignProvider(Path jndi, List<URL> classPath, String factoryName) throws IOException {
    environment.load(new StringReader(Files.readString(jndi).replaceFirst("^\uFEFF", "")));
    if (!environment.containsKey(Context.INITIAL_CONTEXT_FACTORY)) {
      throw new IllegalArgumentException(
          jndi + " does not name a provider. Set " + Context.INITIAL_CONTEXT_FACTORY + " in it");
    }
    classes = new ProviderClassLoader(classPath);
    this.factoryName = factoryName;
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
