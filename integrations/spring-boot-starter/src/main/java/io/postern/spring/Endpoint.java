package io.postern.spring;

import io.postern.jms.PosternConnectionFactory;
import io.postern.transport.net.Url;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.util.Map;

/** Where the application's queue manager is, and how to log in to it. */
final class Endpoint {
  private final String url;
  private final PosternProperties properties;

  Endpoint(String url, PosternProperties properties) {
    this.url = url;
    this.properties = properties;
  }

  <F extends PosternConnectionFactory> F configure(F factory) {
    factory.setUrl(url);
    factory.setUser(properties.user());
    factory.setPassword(properties.password());
    if (!properties.allowedClasses().isEmpty()) {
      factory.setAllowedClasses(String.join(",", properties.allowedClasses()));
    }
    return factory;
  }

  /**
   * Logs in on a new connection, and describes the queue manager. A cached or pooled connection
   * would prove nothing, since it stays open while it reconnects.
   */
  Map<String, String> probe() throws JMSException {
    PosternConnectionFactory factory = configure(new PosternConnectionFactory());
    // The application's own connection has the client id, if the URL gives one.
    factory.setClientId("");
    try (Connection connection = factory.createConnection()) {
      String provider = connection.getMetaData().getJMSProviderName();
      return Map.of("provider", provider, "url", Url.parse(url).toString());
    }
  }
}
