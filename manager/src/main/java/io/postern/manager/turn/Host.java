package io.postern.manager.turn;

import io.postern.transport.Refusal;
import io.postern.transport.net.CipherSpec;
import io.postern.transport.net.Transport;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The core's clocks, worker threads and outbound connections. A simulation replaces it, which makes
 * the core deterministic. Every callback runs later, on the core's thread, and a turn follows it.
 */
public interface Host extends Clock, Workers {

  /** A unique id. */
  UUID newId();

  /** Reads from the disk, off the core's thread. A failure stops the queue manager. */
  <T> void read(Callable<T> work, Consumer<T> then);

  /** Opens a transport to another queue manager, over TLS unless {@code tls} is null. */
  void connect(
      InetSocketAddress address,
      @Nullable PartnerTls tls,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed);

  record PartnerTls(CipherSpec cipher, boolean verifiesHost) {}
}
