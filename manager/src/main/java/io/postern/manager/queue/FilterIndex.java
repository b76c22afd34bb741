package io.postern.manager.queue;

import io.postern.transport.message.Envelope;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Finds, among many holders of filters, those that accept a message. Equal filters are tested once.
 * One that requires a value, as {@code region = 'eu'} does, is tested only if the message has it.
 *
 * <p>Owned by the core's thread.
 *
 * @param <T> what holds a filter
 */
public final class FilterIndex<T> {
  /** By required fields, then by their values, then by filter. */
  private final Map<List<String>, Map<List<Object>, Map<MessageFilter, Set<T>>>> byFields =
      new LinkedHashMap<>(2);

  /** The holders of {@link MessageFilter#ALL}, which are the most common and short-lived. */
  private final Set<T> unfiltered;

  private final Supplier<Set<T>> newSet;
  private int size;

  /** Keeps the holders of a filter in the order in which they were added. */
  public FilterIndex() {
    this(() -> new LinkedHashSet<>(2));
  }

  /** Keeps them in the order of these sets. */
  FilterIndex(Supplier<Set<T>> newSet) {
    this.newSet = newSet;
    unfiltered = newSet.get();
  }

  public int size() {
    return size;
  }

  /** Adds a holder that is not in the index. */
  public void add(MessageFilter filter, T holder) {
    size++;
    if (filter.equals(MessageFilter.ALL)) {
      unfiltered.add(holder);
      return;
    }
    byFields
        .computeIfAbsent(filter.requiredFields(), fields -> new LinkedHashMap<>(2))
        .computeIfAbsent(filter.requiredValues(), values -> new LinkedHashMap<>(2))
        .computeIfAbsent(filter, same -> newSet.get())
        .add(holder);
  }

  /** Removes a holder that is in the index. */
  public void remove(MessageFilter filter, T holder) {
    size--;
    if (filter.equals(MessageFilter.ALL)) {
      unfiltered.remove(holder);
      return;
    }
    var byValues = Objects.requireNonNull(byFields.get(filter.requiredFields()));
    var byFilter = Objects.requireNonNull(byValues.get(filter.requiredValues()));
    byFilter.computeIfPresent(
        filter, (same, all) -> all.remove(holder) && all.isEmpty() ? null : all);
    if (byFilter.isEmpty()) {
      byValues.remove(filter.requiredValues());
    }
    if (byValues.isEmpty()) {
      byFields.remove(filter.requiredFields());
    }
  }

  /**
   * Gives the holders of each filter that accepts a message, in their order.
   *
   * @return the cost, in dispatch steps
   */
  public int match(Envelope message, Consumer<Set<T>> accepting) {
    if (!unfiltered.isEmpty()) {
      accepting.accept(unfiltered);
    }
    int steps = 0;
    for (var fields : byFields.entrySet()) {
      steps += fields.getKey().size();
      var candidates =
          fields
              .getValue()
              .getOrDefault(MessageFilter.valuesOf(message, fields.getKey()), Map.of());
      for (var candidate : candidates.entrySet()) {
        steps += candidate.getKey().steps();
        if (candidate.getKey().accepts(message)) {
          accepting.accept(candidate.getValue());
        }
      }
    }
    return steps;
  }

  /** Gives every holder. */
  public void forEach(Consumer<T> action) {
    unfiltered.forEach(action);
    for (var byValues : byFields.values()) {
      for (var byFilter : byValues.values()) {
        byFilter.values().forEach(holders -> holders.forEach(action));
      }
    }
  }
}
