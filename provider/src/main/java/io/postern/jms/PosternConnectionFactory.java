package io.postern.jms;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.context.JmsContext;
import io.postern.jms.message.AllowedClasses;
import io.postern.jms.session.JmsConnection;
import io.postern.jms.session.JmsSession;
import io.postern.jms.session.MessagingDomain;
import io.postern.jms.session.Unchecked;
import io.postern.transport.net.Url;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import javax.naming.Reference;
import javax.naming.Referenceable;
import org.jspecify.annotations.Nullable;

/**
 * Makes connections to the queue manager at a URL, such as {@code tcp://host:1414} or {@code
 * vm://QM1?data=DIR}. It is also a JavaBean, whose properties override the URL's options of the
 * same names. Set it up on one thread; after that any thread may use it.
 */
public class PosternConnectionFactory
    implements QueueConnectionFactory, TopicConnectionFactory, Serializable, Referenceable {
  private static final long serialVersionUID = 1;

  private final TreeMap<String, String> properties = new TreeMap<>();
  private String url;

  /** A factory for {@code tcp://localhost:1414}. */
  public PosternConnectionFactory() {
    this("tcp://localhost:" + Url.DEFAULT_PORT);
  }

  /**
   * A factory for a URL.
   *
   * @throws IllegalArgumentException if the URL is malformed or has an unknown option
   */
  public PosternConnectionFactory(String url) {
    this.url = checked(url);
  }

  private static String checked(String url) {
    AllowedClasses.of(ConnectionSettings.of(url, Map.of()).allowedClasses());
    return url;
  }

  public String getUrl() {
    return url;
  }

  /**
   * Sets the URL.
   *
   * @throws IllegalArgumentException if it is malformed or has an unknown option
   */
  public void setUrl(String url) {
    this.url = checked(url);
  }

  public @Nullable String getUser() {
    return properties.get("user");
  }

  public void setUser(@Nullable String user) {
    set("user", user);
  }

  public @Nullable String getPassword() {
    return properties.get("password");
  }

  public void setPassword(@Nullable String password) {
    set("password", password);
  }

  public @Nullable String getClientId() {
    return properties.get("clientId");
  }

  public void setClientId(@Nullable String clientId) {
    set("clientId", clientId);
  }

  public @Nullable String getChannel() {
    return properties.get("channel");
  }

  /** Sets the server-connection channel to connect through. */
  public void setChannel(@Nullable String channel) {
    set("channel", channel);
  }

  public @Nullable String getAllowedClasses() {
    return properties.get("allowedClasses");
  }

  /** Sets what an ObjectMessage may hold beyond the default, as in {@code com.example.**}. */
  public void setAllowedClasses(@Nullable String patterns) {
    if (patterns != null) {
      AllowedClasses.of(patterns);
    }
    set("allowedClasses", patterns);
  }

  private void set(String name, @Nullable String value) {
    if (value == null) {
      properties.remove(name);
    } else {
      properties.put(name, value);
    }
  }

  /** Connects as a user, or with null as the factory's own. */
  final ClientConnection connect(@Nullable String user, @Nullable String password)
      throws JMSException {
    Map<String, String> overrides = new HashMap<>(properties);
    if (user != null) {
      overrides.put("user", user);
      overrides.put("password", Objects.requireNonNullElse(password, ""));
    }
    return JmsConnection.connect(ConnectionSettings.of(url, overrides));
  }

  @Override
  public Connection createConnection() throws JMSException {
    return createConnection(null, null);
  }

  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return new JmsConnection(connect(user, password), MessagingDomain.BOTH);
  }

  @Override
  public QueueConnection createQueueConnection() throws JMSException {
    return createQueueConnection(null, null);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return new JmsConnection(connect(user, password), MessagingDomain.QUEUES);
  }

  @Override
  public TopicConnection createTopicConnection() throws JMSException {
    return createTopicConnection(null, null);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return new JmsConnection(connect(user, password), MessagingDomain.TOPICS);
  }

  @Override
  public JMSContext createContext() {
    return createContext(JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    return createContext(null, null, sessionMode);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password) {
    return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(
      @Nullable String user, @Nullable String password, int sessionMode) {
    Unchecked.run(() -> JmsSession.ackModeOf(sessionMode));
    return new JmsContext(
        Unchecked.get(() -> new JmsConnection(connect(user, password), MessagingDomain.BOTH)),
        sessionMode);
  }

  /**
   * A reference with the URL and every property, so that the factory works when it is looked up. A
   * password is in it as plain text, unless the URL names a {@code passwordFile} instead.
   */
  @Override
  public Reference getReference() {
    Map<String, String> all = new TreeMap<>(properties);
    all.put("url", url);
    Class<?> type =
        this instanceof XAConnectionFactory
            ? PosternXAConnectionFactory.class
            : PosternConnectionFactory.class;
    return References.to(type, all);
  }

  /** Its URL without the options, which may hold a password. */
  @Override
  public String toString() {
    return getClass().getSimpleName() + "[" + Url.parse(url) + "]";
  }
}
