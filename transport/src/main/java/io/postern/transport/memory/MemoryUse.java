package io.postern.transport.memory;

/**
 * What memory is charged for. Each use may have a reserve, which no other can take, so that a queue
 * manager full of messages can still be drained. Beyond its reserve a use draws on the shared pool,
 * up to its limit.
 */
public enum MemoryUse {
  /** The index of queued messages, and queues, subscriptions and registers. */
  STORED(0, 100),
  /** The sends of open transactions. */
  TRANSACTIONS(2, 35),
  /** The content of queued messages. It shrinks when any other use needs memory. */
  CACHE(2, 100),
  /** Optional speed-ups: id indexes, idle message group pins, remembered topic matches. */
  INDEXES(1, 40),
  /** Deliveries that are not yet settled, with the records that will settle them. */
  HELD(2, 40),
  /** Connections, each with its first few sessions and consumers. */
  CONNECTIONS(0, 100),
  /** Connections that came while the pool was full, as a consumer's or an operator's must. */
  LATE_CONNECTIONS(4, 4),
  /** All other sessions, consumers and selectors, and XA branches. */
  HANDLES(3, 100),
  /** Frames of which only a part has arrived. */
  INBOUND(2, 10),
  /** Input that was read from a connection just before it was paused. */
  PAUSED_INPUT(1, 2),
  /** Frames that wait for the journal or for a socket. */
  OUTBOUND(3, 15),
  /** Messages that are being read from the journal. */
  READS(2, 5),
  /** Records that are not yet on disk. */
  JOURNAL(4, 100),
  /** Long messages, as they arrive, are read and leave. Its reserve is the longest one stored. */
  LONG_MESSAGES(0, 30);

  final int reservePercent;
  final int limitPercent;

  MemoryUse(int reservePercent, int limitPercent) {
    this.reservePercent = reservePercent;
    this.limitPercent = limitPercent;
  }
}
