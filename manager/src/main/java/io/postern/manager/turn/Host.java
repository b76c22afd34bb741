package io.postern.manager.turn;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.net.CipherSpec;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * All that the core asks of the machine. A simulation stands in for it, and the core is then
 * deterministic. Every callback runs later, on the core's thread, and a turn follows it.
 */
public interface Host {
  /** The wall clock. */
  long nowMs();

  /** The monotonic clock. */
  default long nowNs() {
    return nowMs() * 1_000_000;
  }

  /** A name that nothing else has. */
  UUID newId();

  /** Reads from the disk, off the core's thread. A failure stops the queue manager. */
  <T> void read(Callable<T> work, Consumer<T> then);

  /** Does slow arithmetic, such as hashing a password, where it holds up no read. */
  <T> void compute(Callable<T> work, Consumer<T> then);

  /** Opens a link to another queue manager. */
  void connect(
      InetSocketAddress address,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed);

  /** The keys that the queue manager was started with. */
  default Tls tls() {
    return new Tls(KeyStores.NONE);
  }

  /** As {@link #connect}, over TLS. */
  default void connectTls(
      InetSocketAddress address,
      CipherSpec cipher,
      boolean verifiesHost,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed) {
    failed.accept(Reason.JSSE_ERROR.because("This machine cannot use TLS"));
  }
}
