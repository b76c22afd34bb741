package io.postern.jndi;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import io.postern.jms.PosternXAConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.Objects;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.RefAddr;
import javax.naming.Reference;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/** Makes a connection factory or a destination from its JNDI reference, as in a Tomcat resource. */
public final class PosternObjectFactory implements ObjectFactory {
  /** Naming services make this by reflection. */
  public PosternObjectFactory() {}

  /** Returns null for a reference to anything else, as JNDI asks. */
  @Override
  public @Nullable Object getObjectInstance(
      @Nullable Object object,
      @Nullable Name name,
      @Nullable Context context,
      @Nullable Hashtable<?, ?> environment)
      throws NamingException {
    if (!(object instanceof Reference reference)) {
      return null;
    }
    try {
      if (names(reference, PosternQueue.class, Queue.class)) {
        return new PosternQueue(destinationName(reference));
      } else if (names(reference, PosternTopic.class, Topic.class)) {
        return new PosternTopic(destinationName(reference));
      } else if (names(reference, PosternXAConnectionFactory.class, XAConnectionFactory.class)) {
        return configure(new PosternXAConnectionFactory(), reference);
      } else if (names(
          reference,
          PosternConnectionFactory.class,
          ConnectionFactory.class,
          QueueConnectionFactory.class,
          TopicConnectionFactory.class)) {
        return configure(new PosternConnectionFactory(), reference);
      }
      return null;
    } catch (IllegalArgumentException | JMSRuntimeException e) {
      throw new ConfigurationException("Cannot make " + name + ": " + e.getMessage());
    }
  }

  private static boolean names(Reference reference, Class<?>... types) {
    return Arrays.stream(types).anyMatch(type -> type.getName().equals(reference.getClassName()));
  }

  /** Tomcat keeps the attribute {@code name} for the resource's own, hence the second spelling. */
  private static String destinationName(Reference reference) {
    String name = property(reference, "physicalName");
    return name != null ? name : required(reference, "name");
  }

  private static Object configure(PosternConnectionFactory factory, Reference reference) {
    factory.setUrl(required(reference, "url"));
    factory.setUser(property(reference, "user"));
    factory.setPassword(property(reference, "password"));
    factory.setClientId(property(reference, "clientId"));
    factory.setChannel(property(reference, "channel"));
    factory.setAllowedClasses(property(reference, "allowedClasses"));
    return factory;
  }

  private static String required(Reference reference, String name) {
    String value = property(reference, name);
    if (value == null) {
      throw new IllegalArgumentException("its reference needs the property " + name);
    }
    return value;
  }

  private static @Nullable String property(Reference reference, String name) {
    RefAddr address = reference.get(name);
    return address == null ? null : Objects.toString(address.getContent(), null);
  }
}
