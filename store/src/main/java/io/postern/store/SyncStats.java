package io.postern.store;

/** How often a journal has forced commits to disk since it opened, and how long that took. */
public record SyncStats(long count, long totalNs) {}
