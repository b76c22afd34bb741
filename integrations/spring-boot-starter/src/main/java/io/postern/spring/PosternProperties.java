package io.postern.spring;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.io.Resource;

/**
 * The properties under {@code postern}. A mistyped one fails the start.
 *
 * @param url Address of the queue manager, such as tcp://host:1414, with any options. It is
 *     required unless a queue manager is embedded.
 * @param user User to log in as.
 * @param password Password of that user.
 * @param allowedClasses Classes that a received ObjectMessage may hold, such as com.example.**.
 * @param embedded The queue manager that runs inside the application, if one is asked for and there
 *     is no URL.
 * @param pool Pooling of connections, in place of caching.
 */
@ConfigurationProperties(prefix = "postern", ignoreUnknownFields = false)
public record PosternProperties(
    @Nullable String url,
    @Nullable String user,
    @Nullable String password,
    @DefaultValue List<String> allowedClasses,
    @DefaultValue Embedded embedded,
    @DefaultValue Pool pool) {

  /**
   * The properties under {@code postern.embedded}.
   *
   * @param enabled Whether to embed a queue manager when there is no URL. The default is true if
   *     any other of these properties is set, and otherwise false.
   * @param name Name of the queue manager.
   * @param data Its data folder. The default is postern-data/NAME in the working folder.
   * @param temporary Whether to use a new temporary folder, and delete it with its messages at
   *     shutdown. For tests.
   * @param mqsc MQSC file to run at every start. With it, first use no longer creates a queue.
   * @param port Loopback port on which it also takes connections. Zero picks a free one.
   */
  public record Embedded(
      @Nullable Boolean enabled,
      @DefaultValue("QM1") String name,
      @Nullable Path data,
      @DefaultValue("false") boolean temporary,
      @Nullable Resource mqsc,
      @Nullable Integer port) {}

  /**
   * The properties under {@code postern.pool}, which are those of Boot's own JMS pools.
   *
   * @param enabled Whether to pool connections. It needs org.messaginghub:pooled-jms.
   * @param maxConnections Most connections in the pool.
   * @param maxSessionsPerConnection Most sessions on each of them.
   * @param blockIfFull Whether to wait for a session when all are taken, instead of throwing.
   * @param blockIfFullTimeout Longest such wait. A negative value is endless.
   * @param idleTimeout Time after which an unused connection is closed.
   * @param timeBetweenExpirationCheck Time between looks for idle connections. A negative value
   *     turns them off.
   * @param useAnonymousProducers Whether each session has one producer for all destinations.
   */
  public record Pool(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("1") int maxConnections,
      @DefaultValue("500") int maxSessionsPerConnection,
      @DefaultValue("true") boolean blockIfFull,
      @DefaultValue("-1ms") Duration blockIfFullTimeout,
      @DefaultValue("30s") Duration idleTimeout,
      @DefaultValue("-1ms") Duration timeBetweenExpirationCheck,
      @DefaultValue("true") boolean useAnonymousProducers) {}

  /** Without the URL and the password, which are secrets. */
  @Override
  public String toString() {
    return "PosternProperties[user=%s, %s, %s]".formatted(user, embedded, pool);
  }
}
