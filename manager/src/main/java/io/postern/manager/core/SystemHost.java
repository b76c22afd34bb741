package io.postern.manager.core;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.manager.turn.Host;
import io.postern.transport.Refusal;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The production {@link Host}. Work runs on worker threads, and callbacks on the loop. */
final class SystemHost implements Host, AutoCloseable {
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int READ_TRIES = 100;
  private static final int READ_RETRY_MS = 300;

  private final CoreDriver driver;
  private final Sockets sockets;
  private final Tls tls;
  private final ThreadPoolExecutor reader = pool("postern-reader", 1);
  private final ThreadPoolExecutor hasher = pool("postern-hasher", 1);
  private final ThreadPoolExecutor resolver = pool("postern-resolver", 8);
  private final ThreadPoolExecutor caller = pool("postern-caller", CALLING_THREADS);

  SystemHost(CoreDriver driver, Sockets sockets, Tls tls) {
    this.driver = driver;
    this.sockets = sockets;
    this.tls = tls;
  }

  /** Its threads exist only while they have work. */
  private static ThreadPoolExecutor pool(String name, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            30,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory(name, true));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  @Override
  public long nowMs() {
    return System.currentTimeMillis();
  }

  @Override
  public long nowNs() {
    return System.nanoTime();
  }

  @Override
  public UUID newId() {
    return UUID.randomUUID();
  }

  @Override
  public <T> void read(Callable<T> work, Consumer<T> then) {
    reader.execute(() -> perform(() -> retryOnOutOfMemory(work), then));
  }

  /** Several long messages on their way out can fill the heap, until one of them has left. */
  private <T> T retryOnOutOfMemory(Callable<T> read) throws Exception {
    for (int tries = 1; ; tries++) {
      try {
        return read.call();
      } catch (OutOfMemoryError outOfMemory) {
        if (tries == READ_TRIES) {
          throw outOfMemory;
        }
        Thread.sleep(READ_RETRY_MS);
      }
    }
  }

  @Override
  public <T> void compute(Callable<T> work, Consumer<T> then) {
    hasher.execute(() -> perform(work, then));
  }

  @Override
  public <T> void callOut(Callable<T> work, Consumer<T> then) {
    caller.execute(() -> perform(work, then));
  }

  private <T> void perform(Callable<T> work, Consumer<T> then) {
    try {
      T result = work.call();
      driver.submit(() -> then.accept(result));
    } catch (Throwable fault) {
      driver.fail(fault);
    }
  }

  @Override
  public Tls tls() {
    return tls;
  }

  @Override
  public void connect(
      InetSocketAddress address,
      @Nullable PartnerTls options,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed) {
    resolver.execute(
        () -> {
          try {
            Tls.TlsClient client =
                options == null ? null : tls.client(options.cipher(), options.verifiesHost());
            connectToAny(HostList.addressesOf(address), client, listeners, failed);
          } catch (Refusal refusal) {
            driver.submit(() -> failed.accept(refusal));
          }
        });
  }

  /** Tries the addresses in turn. */
  private void connectToAny(
      List<InetSocketAddress> addresses,
      Tls.@Nullable TlsClient tlsClient,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed) {
    sockets
        .connect(
            addresses.get(0),
            tlsClient,
            CONNECT_TIMEOUT_MS,
            transport -> driver.connected(transport, listeners))
        .whenComplete(
            (transport, error) -> {
              if (error != null && addresses.size() > 1) {
                connectToAny(addresses.subList(1, addresses.size()), tlsClient, listeners, failed);
              } else if (error instanceof Refusal refusal) {
                driver.submit(() -> failed.accept(refusal));
              }
            });
  }

  /** Drops what has not begun, and waits for a read: an interrupt would close its file. */
  @Override
  public void close() {
    for (ThreadPoolExecutor pool : List.of(reader, hasher, resolver, caller)) {
      pool.shutdown();
      pool.getQueue().clear();
    }
    try {
      reader.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
