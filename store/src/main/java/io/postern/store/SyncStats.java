package io.postern.store;

/** How many syncs a journal has made since it opened, and their total time. */
public record SyncStats(long count, long totalNs) {}
