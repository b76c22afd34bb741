package io.postern.manager.security;

import io.postern.transport.BackOff;
import java.util.LinkedHashMap;
import java.util.Map;

/** Exponential back-off for repeated login failures. Owned by the core's thread. */
final class LoginThrottle {
  private static final int MAX_KEYS = 10_000;
  private static final long FIRST_WAIT_MS = 1000;
  private static final long MAX_WAIT_MS = 60_000;
  private static final long MEMORY_MS = 15 * 60_000;

  private final int freeFailures;

  /** The key that failed longest ago comes first. */
  private final Map<String, Failures> failures = new LinkedHashMap<>();

  private record Failures(int count, long lastMs) {}

  LoginThrottle(int freeFailures) {
    this.freeFailures = freeFailures;
  }

  boolean isThrottled(String key, long nowMs) {
    Failures past = failures.get(key);
    if (past == null || past.count < freeFailures) {
      return false;
    }
    long waitMs = BackOff.delayMs(FIRST_WAIT_MS, past.count - freeFailures + 1, MAX_WAIT_MS);
    return nowMs - past.lastMs < waitMs;
  }

  void charge(String key, long nowMs) {
    Failures past = failures.remove(key);
    failures.put(
        key,
        new Failures(past == null || nowMs - past.lastMs > MEMORY_MS ? 1 : past.count + 1, nowMs));
    if (failures.size() > MAX_KEYS) {
      failures.remove(failures.keySet().iterator().next());
    }
  }

  /** Takes back one charge, for an attempt that turned out to be right. */
  void refund(String key) {
    failures.computeIfPresent(
        key, (unused, past) -> past.count == 1 ? null : new Failures(past.count - 1, past.lastMs));
  }
}
