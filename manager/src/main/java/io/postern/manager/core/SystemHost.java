package io.postern.manager.core;

import io.postern.manager.turn.Host;
import io.postern.transport.Refusal;
import io.postern.transport.net.CipherSpec;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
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
  private final WorkerPools workers = new WorkerPools();

  SystemHost(CoreDriver driver, Sockets sockets, Tls tls) {
    this.driver = driver;
    this.sockets = sockets;
    this.tls = tls;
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
    workers.read(() -> perform(() -> retryOnOutOfMemory(work), then));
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
    workers.compute(() -> perform(work, then));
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
  public void connect(
      InetSocketAddress address,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed) {
    workers.lookUp(() -> connectToAny(HostList.addressesOf(address), null, listeners, failed));
  }

  @Override
  public Tls tls() {
    return tls;
  }

  @Override
  public void connectTls(
      InetSocketAddress address,
      CipherSpec cipher,
      boolean verifiesHost,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed) {
    workers.lookUp(
        () -> {
          try {
            connectToAny(
                HostList.addressesOf(address), tls.client(cipher, verifiesHost), listeners, failed);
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

  @Override
  public void close() {
    workers.close();
  }
}
