package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The generic names and addresses that security commands take, and the pace of failures. */
class PatternsTest {
  @ParameterizedTest
  @CsvSource({
    "DEV.**, DEV.QUEUE.1, true", "DEV.**, DEV, true", "DEV.**, DEVIL.Q, false",
        "DEV.*, DEV.A.B, false",
    "A.**.Z, A.Z, true", "A.**.Z, A.B.C.Z, true", "A*.?, AB.C, true", "A*.?, AB.CD, false",
    "*, A.B, false", "**, A.B, true", "dev, DEV, false"
  })
  void profilesCoverNames(String profile, String name, boolean covered) {
    assertThat(Profile.covers(profile, name)).isEqualTo(covered);
  }

  @Test
  void theMostSpecificProfileComesFirst() {
    List<String> ordered =
        List.of("AB.CD", "AB.CD.**", "AB.C?", "AB.C*", "AB.*", "AB.**", "A*.CD", "**");
    List<String> shuffled = new ArrayList<>(ordered);
    Collections.reverse(shuffled);
    shuffled.sort(Profile.MOST_SPECIFIC_FIRST);
    assertThat(shuffled).isEqualTo(ordered);
  }

  @ParameterizedTest
  @CsvSource({
    "10.*, 10.1.2.3, true",
    "10.*, 110.1.2.3, false",
    "10.*.3, 10.1.2.3, true",
    "10.1.2.3-9, 10.1.2.10, false",
    "::1, 0:0:0:0:0:0:0:1, true",
    "FD00:*, fd00:0:0:0:0:0:a:b, true",
    "fd00:*, 10.1.2.3, false",
    "*, 0:0:0:0:0:0:0:1, true",
    "192.168.200-255.*, 192.168.255.1, true",
    "fe80::8000-ffff, fe80::ffff, true",
    "fe80::8000-ffff, fe80::7fff, false",
    "0.*, ::1, false"
  })
  void addressPatternsCoverAddresses(String pattern, String address, boolean covered) {
    assertThat(
            AddressPattern.parse(pattern)
                .matches(NetUtil.createInetAddressFromIpAddressString(address)))
        .isEqualTo(covered);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost",
        "*.example.com",
        "10.1.2",
        "10.1.2.256",
        "10.9-1.*",
        "1::2::3",
        "10.0.0.0/8"
      })
  void whatCouldNeverMatchIsRefused(String pattern) {
    assertThatIllegalArgumentException().isThrownBy(() -> AddressPattern.parse(pattern));
  }

  @Test
  void onlyThePatternForAnyAddressCoversACallerInThisJvm() {
    assertThat(AddressPattern.parse("*").matches(null)).isTrue();
    assertThat(AddressPattern.parse("127.*").matches(null)).isFalse();
  }

  @Test
  void theWaitDoublesUpToAMinuteAndIsForgotten() {
    LoginThrottle throttle = new LoginThrottle(1);
    long nowMs = 0;
    for (long waitMs : List.of(1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000)) {
      throttle.charge("a", nowMs);
      nowMs += waitMs;
      assertThat(throttle.isThrottled("a", nowMs - 1)).isTrue();
      assertThat(throttle.isThrottled("a", nowMs)).isFalse();
    }
    throttle.charge("a", nowMs + 3_600_000);
    assertThat(throttle.isThrottled("a", nowMs + 3_601_000)).isFalse();
  }
}
