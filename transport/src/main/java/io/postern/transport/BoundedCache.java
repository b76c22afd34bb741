package io.postern.transport;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A cache that forgets everything when it is full, for entries that are cheap to find again. Any
 * thread may use it.
 */
public final class BoundedCache<K, V> {
  private final Map<K, V> entries = new ConcurrentHashMap<>();
  private final int maxEntries;

  public BoundedCache(int maxEntries) {
    this.maxEntries = maxEntries;
  }

  public @Nullable V get(K key) {
    return entries.get(key);
  }

  /** The cached value, or else a newly loaded one, which is kept. */
  public V get(K key, Function<K, V> loader) {
    V value = entries.get(key);
    if (value == null) {
      value = loader.apply(key);
      put(key, value);
    }
    return value;
  }

  /** Returns whether the key was new to the cache. */
  public boolean put(K key, V value) {
    if (entries.size() >= maxEntries && !entries.containsKey(key)) {
      entries.clear();
    }
    return entries.put(key, value) == null;
  }

  public void clear() {
    entries.clear();
  }
}
