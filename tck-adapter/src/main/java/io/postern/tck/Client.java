package io.postern.tck;

import io.postern.jndi.PosternInitialContextFactory;
import java.util.Locale;

/** The JMS client that a suite tests through. The system property {@code tck.client} names it. */
enum Client {
  POSTERN(PosternInitialContextFactory.class.getName()),
  /** Apache Qpid JMS, which speaks AMQP 1.0. */
  QPID("org.apache.qpid.jms.jndi.JmsInitialContextFactory");

  static final String PROPERTY = "tck.client";

  private final String contextFactory;

  Client(String contextFactory) {
    this.contextFactory = contextFactory;
  }

  static Client chosen() {
    return valueOf(System.getProperty(PROPERTY, "postern").toUpperCase(Locale.ROOT));
  }

  /** The class of its JNDI factory. Both read the same names for their bindings. */
  String contextFactory() {
    return contextFactory;
  }

  /**
   * A factory's URL, with reconnection off. That would hide a connection closed in error, and one
   * that a test left open would dial whatever took the port next. The system property {@code
   * tck.options} adds to it.
   */
  String url(int port) {
    String url =
        this == QPID
            ? "amqp://127.0.0.1:%s?jms.connectTimeout=60000".formatted(port)
            : "tcp://127.0.0.1:%s?reconnectMs=0".formatted(port);
    String options = System.getProperty("tck.options", "");
    return options.isEmpty() ? url : url + "&" + options;
  }

  /** What a URL adds to log in. */
  String login(String user, String password) {
    return (this == QPID ? "&jms.username=%s&jms.password=%s" : "&user=%s&password=%s")
        .formatted(user, password);
  }

  /** What a URL adds to set the client id. */
  String clientId(String id) {
    return (this == QPID ? "&jms.clientID=" : "&clientId=") + id;
  }
}
