package io.postern.jms.message;

import java.io.InvalidObjectException;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts how many elements {@code hashCode} would visit in each JDK collection of one body. Lists
 * that share lists are read in no time, yet one hash of them can take years, and no filter is
 * called during a hash. So each is counted when it has been read, before a set can hash it.
 */
final class HashCosts {
  /** Without sharing, a collection has fewer elements than the body has bytes. */
  private static final int SHARED_ELEMENTS = 4_000_000;

  private final IdentityHashMap<Object, Long> costs = new IdentityHashMap<>();
  private final long limit;

  HashCosts(int bodyBytes) {
    limit = (long) bodyBytes + SHARED_ELEMENTS;
  }

  /** Counts an object that has just been read, and refuses one that is over the limit. */
  void add(@Nullable Object read) throws InvalidObjectException {
    if (read == null || read.getClass().getClassLoader() != null) {
      return;
    }
    long cost = 0;
    if (read instanceof Collection<?> elements) {
      cost = sum(elements);
    } else if (read instanceof Map<?, ?> map) {
      cost = sum(map.keySet()) + sum(map.values());
    } else if (read instanceof Map.Entry<?, ?> entry) {
      cost = sum(Arrays.asList(entry.getKey(), entry.getValue()));
    }
    if (cost > limit) {
      throw new InvalidObjectException(
          "its collections share others, and unfold to more than %s elements. Send flatter data"
              .formatted(limit));
    }
    if (cost > 0) {
      costs.put(read, cost);
    }
  }

  private long sum(Collection<?> elements) {
    long sum = 0;
    try {
      for (Object element : elements) {
        sum += 1 + costs.getOrDefault(element, 0L);
        if (sum > limit) {
          break;
        }
      }
    } catch (RuntimeException stillBeingRead) {
      // In a cycle, this may be a view of a collection that is not yet whole.
    }
    return sum;
  }
}
