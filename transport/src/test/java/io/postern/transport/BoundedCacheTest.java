package io.postern.transport;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BoundedCacheTest {
  @Test
  void forgetsEverythingOnlyWhenANewKeyDoesNotFit() {
    BoundedCache<String, Integer> cache = new BoundedCache<>(2);
    assertThat(cache.put("a", 1)).isTrue();
    assertThat(cache.get("b", key -> 2)).isEqualTo(2);
    assertThat(cache.put("a", 3)).isFalse();
    assertThat(cache.get("b", key -> 4)).isEqualTo(2);

    assertThat(cache.put("c", 5)).isTrue();
    assertThat(cache.get("a")).isNull();
    assertThat(cache.get("b")).isNull();
    assertThat(cache.get("c")).isEqualTo(5);
  }
}
