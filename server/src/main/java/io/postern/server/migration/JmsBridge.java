package io.postern.server.migration;

import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * The JMS bridge: routes between Postern and one other provider. One thread sets it up; any may
 * stop it.
 */
public final class JmsBridge {
  private static final long STOP_WAIT_MS = 10_000;

  private final Callable<Connection> postern;
  private final Callable<String> deadLetterQueue;
  private final ForeignProvider foreign;
  private final ObjectMessagePolicy objects;
  private final int batchSize;
  private final List<JmsBridgeRoute> routes = new ArrayList<>();
  private final List<CompletableFuture<Void>> runs = new ArrayList<>();
  private final CountDownLatch stopping = new CountDownLatch(1);

  public JmsBridge(
      Callable<Connection> postern,
      Callable<String> deadLetterQueue,
      ForeignProvider foreign,
      ObjectMessagePolicy objects,
      int batchSize) {
    this.deadLetterQueue = deadLetterQueue;
    this.postern = postern;
    this.foreign = foreign;
    this.objects = objects;
    this.batchSize = batchSize;
  }

  public void inbound(String jndiName, String destination) {
    addRoute(foreignEndpoint(jndiName), posternEndpoint(destination), destination);
  }

  public void outbound(String queue, String jndiName) {
    addRoute(posternEndpoint(queue), foreignEndpoint(jndiName), queue);
  }

  private void addRoute(JmsBridgeEndpoint source, JmsBridgeEndpoint target, String posternName) {
    routes.add(
        new JmsBridgeRoute(source, target, deadLetters(posternName), objects, batchSize, stopping));
  }

  private JmsBridgeEndpoint posternEndpoint(String name) {
    Destination destination =
        name.startsWith("topic://") ? new PosternTopic(name) : new PosternQueue(name);
    return new JmsBridgeEndpoint(name, postern, () -> destination);
  }

  private DeadLetterSender deadLetters(String origin) {
    Callable<Destination> queue =
        () -> {
          String name = deadLetterQueue.call();
          if (name.equals(origin)) {
            throw new IllegalStateException(name + " is this route's own queue");
          }
          return new PosternQueue(name);
        };
    return new DeadLetterSender(new JmsBridgeEndpoint("DEADQ", postern, queue), origin);
  }

  private JmsBridgeEndpoint foreignEndpoint(String jndiName) {
    return new JmsBridgeEndpoint(jndiName, foreign::connect, () -> foreign.destination(jndiName));
  }

  /** Opens every route before any moves a message, so that a mistake in one is told at once. */
  public void start() {
    // Providers find their own classes through this, and the routes' threads inherit it.
    Thread.currentThread().setContextClassLoader(foreign.classes());
    routes.forEach(JmsBridgeRoute::open);
    for (JmsBridgeRoute route : routes) {
      runs.add(
          CompletableFuture.runAsync(
              route::run, work -> new Thread(work, "postern-bridge " + route).start()));
    }
  }

  /** Waits until a route ends, and throws what ended it, unless the bridge was stopped. */
  public void awaitFailure() throws InterruptedException {
    try {
      CompletableFuture.anyOf(runs.toArray(CompletableFuture<?>[]::new)).get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof UnfitMessageException unfit
          ? unfit
          : new IllegalStateException("the bridge failed: " + e.getCause(), e.getCause());
    }
  }

  /** Lets each route finish its current batch, so that an orderly stop duplicates nothing. */
  public void stop() {
    stopping.countDown();
    CompletableFuture.allOf(runs.toArray(CompletableFuture<?>[]::new))
        .orTimeout(STOP_WAIT_MS, TimeUnit.MILLISECONDS)
        .handle((done, failure) -> true)
        .join();
  }

  @Override
  public String toString() {
    return routes.stream().map(JmsBridgeRoute::toString).collect(Collectors.joining(", "));
  }
}
