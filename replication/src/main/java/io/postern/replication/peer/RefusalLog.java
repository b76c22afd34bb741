package io.postern.replication.peer;

import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each refusal once, though the refused replica keeps dialing. Any thread may call it. */
final class RefusalLog {
  private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);
  private static final int MAX_PEERS = 64;

  /** The last cause, by the peer's name. */
  private final Map<String, String> causes = new HashMap<>();

  synchronized void refused(String peer, String cause) {
    // Strangers cannot fill the log or the heap: past the limit, new ones go unreported.
    if (causes.size() < MAX_PEERS && causes.putIfAbsent(peer, cause) == null) {
      LOG.warn("Refused {}: {}.", peer, cause);
    }
  }

  synchronized void admitted(String peer) {
    causes.remove(peer);
  }
}
