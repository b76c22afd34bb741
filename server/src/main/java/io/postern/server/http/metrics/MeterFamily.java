package io.postern.server.http.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The meters of objects that come and go, such as queues. One thread at a time uses it. */
final class MeterFamily<T> {
  private final MeterRegistry registry;
  private final Function<T, Tags> labels;
  private final List<BiFunction<Member, Tags, Meter>> kinds = new ArrayList<>();
  private Map<Tags, Member> members = new HashMap<>();

  MeterFamily(MeterRegistry registry, Function<T, Tags> labels) {
    this.registry = registry;
    this.labels = labels;
  }

  MeterFamily<T> gauge(String name, String help, ToDoubleFunction<T> value, String... moreLabels) {
    kinds.add(
        (member, tags) ->
            Gauge.builder(name, member, one -> value.applyAsDouble(one.latest))
                .description(help)
                .tags(tags.and(moreLabels))
                .register(registry));
    return this;
  }

  MeterFamily<T> counter(String name, String help, ToDoubleFunction<T> value) {
    kinds.add(
        (member, tags) ->
            FunctionCounter.builder(name, member, one -> value.applyAsDouble(one.latest))
                .description(help)
                .tags(tags)
                .register(registry));
    return this;
  }

  /** Updates the meters of these objects, and removes the meters of all others. */
  void update(Stream<T> items) {
    Map<Tags, Member> gone = members;
    members = new HashMap<>();
    items.forEach(
        item -> {
          Member member =
              members.computeIfAbsent(
                  labels.apply(item),
                  tags -> gone.containsKey(tags) ? gone.remove(tags) : new Member(item, tags));
          member.latest = item;
        });
    gone.values().forEach(member -> member.meters.forEach(registry::remove));
  }

  private final class Member {
    final List<Meter> meters;
    T latest;

    Member(T first, Tags tags) {
      latest = first;
      meters = kinds.stream().map(kind -> kind.apply(this, tags)).toList();
    }
  }
}
