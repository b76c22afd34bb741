package io.postern.jndi;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.transport.net.Url;
import jakarta.jms.JMSRuntimeException;
import java.util.Hashtable;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes a context from properties, such as those of {@code jndi.properties}: {@code
 * connectionFactory.NAME=url}, {@code queue.NAME=ORDERS} and {@code topic.NAME=prices/eu}. The
 * names {@code dynamicQueues/ORDERS} and {@code dynamicTopics/prices/eu} need no entry.
 */
public final class PosternInitialContextFactory implements InitialContextFactory {
  private static final String DEFAULT_FACTORIES =
      "ConnectionFactory,XAConnectionFactory,QueueConnectionFactory,TopicConnectionFactory";

  /** JNDI makes this by reflection. */
  public PosternInitialContextFactory() {}

  @Override
  public Context getInitialContext(@Nullable Hashtable<?, ?> environment) throws NamingException {
    Map<String, Object> settings = new TreeMap<>();
    if (environment != null) {
      environment.forEach((key, value) -> settings.put(key.toString(), value));
    }
    Map<String, Object> bindings = new ConcurrentSkipListMap<>();
    for (Map.Entry<String, Object> entry : settings.entrySet()) {
      try {
        bind(entry.getKey(), entry.getValue().toString().strip(), settings, bindings);
      } catch (IllegalArgumentException | JMSRuntimeException e) {
        throw new ConfigurationException("Bad property " + entry.getKey() + ": " + e.getMessage());
      }
    }
    return new MemoryContext("", bindings, settings);
  }

  private static void bind(
      String key, String value, Map<String, Object> settings, Map<String, Object> bindings) {
    String name = key.substring(key.indexOf('.') + 1);
    if (key.startsWith("queue.")) {
      bindings.put(name, new PosternQueue(value));
    } else if (key.startsWith("topic.")) {
      bindings.put(name, new PosternTopic(value));
    } else if (key.startsWith("connectionFactory.")) {
      bindings.put(name, factory(name, value, settings));
    } else if (key.startsWith("xaConnectionFactory.")) {
      bindings.put(name, withCredentials(new PosternXAConnectionFactory(value), settings));
    } else if (key.equals(Context.PROVIDER_URL)) {
      String names = settings.getOrDefault("connectionFactoryNames", DEFAULT_FACTORIES).toString();
      for (String each : names.strip().split("\\s*,\\s*", -1)) {
        bindings.putIfAbsent(each, factory(each, value, settings));
      }
    }
  }

  private static Object factory(String name, String url, Map<String, Object> settings) {
    return withCredentials(
        name.startsWith("XA")
            ? new PosternXAConnectionFactory(url)
            : new PosternConnectionFactory(url),
        settings);
  }

  /** JNDI's own credentials serve a factory whose URL names no user. */
  private static Object withCredentials(
      PosternConnectionFactory factory, Map<String, Object> settings) {
    Object user = settings.get(Context.SECURITY_PRINCIPAL);
    if (user != null && !Url.parse(factory.getUrl()).options().containsKey("user")) {
      Object password = settings.get(Context.SECURITY_CREDENTIALS);
      factory.setUser(user.toString());
      factory.setPassword(
          password instanceof char[] letters
              ? new String(letters)
              : Objects.toString(password, ""));
    }
    return factory;
  }
}
