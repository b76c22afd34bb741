package io.postern.transport.net;

import java.io.IOException;
import java.util.function.Function;

/** The service through which a client reaches a queue manager in its own JVM, if one is there. */
public interface EmbeddedManagers {
  /**
   * Opens a transport to the queue manager that a {@code vm://} URL names, starting it if need be.
   */
  Transport connect(Url url, Function<Transport, Transport.Listener> listeners) throws IOException;
}
