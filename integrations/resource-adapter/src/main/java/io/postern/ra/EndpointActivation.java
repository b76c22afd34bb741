package io.postern.ra;

import io.postern.jms.session.JmsConnection;
import io.postern.jms.session.MessagingDomain;
import io.postern.jms.xa.XaConnection;
import io.postern.transport.BackOff;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one message-driven bean connected, for as long as it is deployed. Its own thread does the
 * connecting; each of the bean's sessions delivers on the thread of that session.
 */
final class EndpointActivation {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointActivation.class);
  private static final long FIRST_DELAY_MS = 100;
  private static final long LONGEST_DELAY_MS = 5_000;
  private static final long WARNING_INTERVAL_NS = TimeUnit.MINUTES.toNanos(1);

  private final MessageEndpointFactory endpoints;
  private final PosternActivationSpec spec;
  private final ConnectionTarget defaults;
  private final String name;
  private final Thread thread;

  private volatile boolean stopping;

  /** Completed to end the present connection, or the pause after it. */
  private volatile CompletableFuture<Exception> stopSignal = new CompletableFuture<>();

  private int failures;
  private long nextWarningNs = System.nanoTime();

  private EndpointActivation(
      MessageEndpointFactory endpoints, PosternActivationSpec spec, ConnectionTarget defaults) {
    this.endpoints = endpoints;
    this.spec = spec;
    this.defaults = defaults;
    name = endpoints.getEndpointClass().getName();
    thread = new Thread(this::run, "postern-activation-" + name);
    thread.setDaemon(true);
  }

  /** Throws if the configuration is wrong. A failed look-up or connection is retried instead. */
  static EndpointActivation start(
      MessageEndpointFactory endpoints, PosternActivationSpec spec, ConnectionTarget defaults)
      throws InvalidPropertyException {
    try {
      spec.source();
      spec.target(defaults).settings();
    } catch (InvalidPropertyException e) {
      throw e;
    } catch (ResourceException notBoundYet) {
      LOG.debug("The look-up will be repeated", notBoundYet);
    }
    EndpointActivation activation = new EndpointActivation(endpoints, spec, defaults);
    activation.thread.start();
    return activation;
  }

  /** Returns once the deliveries under way have ended. */
  void stop() {
    stopping = true;
    stopSignal.complete(new IllegalStateException("The bean was deactivated"));
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    while (renewStopSignal()) {
      Exception cause;
      try {
        cause = serve();
      } catch (JMSException | ResourceException | NoSuchMethodException | RuntimeException e) {
        cause = e;
      }
      if (renewStopSignal()) {
        warn(cause);
        pause();
      }
    }
  }

  /** The JDK's timer thread is not used: it would keep an undeployed adapter in memory. */
  private void pause() {
    try {
      long delayMs = BackOff.delayMs(FIRST_DELAY_MS, ++failures, LONGEST_DELAY_MS);
      stopSignal.get(delayMs, TimeUnit.MILLISECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException over) {
      LOG.trace("The bean {} tries again", name, over);
    }
  }

  /** Returns whether to continue. A concurrent stop is seen here, or completes the new signal. */
  private boolean renewStopSignal() {
    stopSignal = new CompletableFuture<>();
    return !stopping;
  }

  private void warn(Exception cause) {
    if (System.nanoTime() - nextWarningNs >= 0) {
      nextWarningNs = System.nanoTime() + WARNING_INTERVAL_NS;
      LOG.warn("The bean {} gets no messages, and will keep trying: {}", name, cause.toString());
    }
  }

  /** Delivers until something ends the connection, and returns what did. */
  private Exception serve() throws JMSException, ResourceException, NoSuchMethodException {
    CompletableFuture<Exception> end = stopSignal;
    Destination source = spec.source();
    boolean transacted = endpoints.isDeliveryTransacted(EndpointListener.ON_MESSAGE);
    String subscription = subscriptionName();
    List<MessageEndpoint> created = new ArrayList<>();
    try (XaConnection connection =
        new XaConnection(
            JmsConnection.connect(spec.target(defaults).settings()), MessagingDomain.BOTH)) {
      connection.setExceptionListener(end::complete);
      for (int i = 0; i < spec.getConcurrency(); i++) {
        Session session =
            transacted
                ? connection.createXASession()
                : connection.createSession(spec.sessionMode());
        MessageEndpoint endpoint =
            endpoints.createEndpoint(session instanceof XASession xa ? xa.getXAResource() : null);
        created.add(endpoint);
        MessageConsumer consumer = consume(session, source, subscription);
        consumer.setMessageListener(new EndpointListener(name, endpoint, session, consumer, end));
      }
      connection.start();
      LOG.info("The bean {} is receiving from {} over a {}", name, source, connection);
      long connectedNs = System.nanoTime();
      Exception cause = end.join();
      if (System.nanoTime() - connectedNs > TimeUnit.MILLISECONDS.toNanos(LONGEST_DELAY_MS)) {
        failures = 0;
        nextWarningNs = System.nanoTime();
      }
      return cause;
    } finally {
      created.forEach(MessageEndpoint::release);
    }
  }

  private String subscriptionName() throws InvalidPropertyException {
    // The activation's name should be unique, but WildFly gives all beans the same one.
    String standard = endpoints.getActivationName() + "/" + name;
    return spec.isDurable()
        ? Objects.requireNonNullElse(spec.getSubscriptionName(), standard)
        : UUID.randomUUID().toString();
  }

  /** The sessions share one subscription, so that the bean gets each publication once. */
  private MessageConsumer consume(Session session, Destination source, String subscription)
      throws JMSException, ResourceException {
    String selector = spec.getMessageSelector();
    if (!(source instanceof Topic topic)) {
      return session.createConsumer(source, selector);
    }
    return spec.isDurable()
        ? session.createSharedDurableConsumer(topic, subscription, selector)
        : session.createSharedConsumer(topic, subscription, selector);
  }
}
