package io.postern.manager.turn;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.turn.Gathering.Guest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GatheringTest {
  private static final long SYNC_NS = 100_000;

  private final Gathering gathering = new Gathering();
  private final Guest sender = new Guest();
  private final Guest consumer = new Guest();
  private long nowNs;

  private long waitLeftNs() {
    return gathering.waitLeftNs(nowNs, SYNC_NS);
  }

  private void sync(Guest... answered) {
    gathering.committed();
    nowNs += SYNC_NS;
    for (Guest guest : answered) {
      gathering.answered(guest, nowNs);
    }
  }

  private void comeBackAfter(long delayNs, Guest... guests) {
    nowNs += delayNs;
    for (Guest guest : guests) {
      gathering.asked(guest, nowNs);
    }
  }

  private void shareSyncs(long delayNs) {
    for (int i = 0; i < 3; i++) {
      comeBackAfter(delayNs, sender, consumer);
      assertThat(waitLeftNs()).isZero();
      sync(sender, consumer);
    }
  }

  @Test
  void aLoneSenderNeverWaits() {
    for (int i = 0; i < 100; i++) {
      comeBackAfter(SYNC_NS / 2, sender);
      assertThat(waitLeftNs()).isZero();
      sync(sender);
    }
  }

  @Test
  void aGroupWaitsForOneWhoCameStraightBackUntilItDoes() {
    shareSyncs(SYNC_NS / 2);
    comeBackAfter(SYNC_NS / 4, consumer);
    assertThat(waitLeftNs()).isEqualTo(2 * SYNC_NS);
    comeBackAfter(SYNC_NS / 4, sender);
    assertThat(waitLeftNs()).isZero();
  }

  @Test
  void nobodyWaitsForOneWhoTookItsTime() {
    shareSyncs(10 * SYNC_NS);
    comeBackAfter(SYNC_NS / 4, consumer);
    assertThat(waitLeftNs()).isZero();
  }

  @Test
  void oneWhoOnlyComesAfterTheSyncIsSeldomWaitedFor() {
    shareSyncs(SYNC_NS / 2);
    int waits = 0;
    for (int i = 0; i < 1600; i++) {
      comeBackAfter(1000, i % 2 == 0 ? consumer : sender);
      long leftNs = waitLeftNs();
      waits += leftNs > 0 ? 1 : 0;
      nowNs += leftNs;
      assertThat(waitLeftNs()).isZero();
      sync(i % 2 == 0 ? consumer : sender);
    }
    assertThat(waits).isBetween(1, 110);
  }

  @Test
  void theMoreThatAWaitHoldsUpTheLessAnUnreliableOneIsWaitedFor() {
    Guest[] crowd = Stream.generate(Guest::new).limit(8).toArray(Guest[]::new);
    Guest[] all = Stream.concat(Stream.of(crowd), Stream.of(sender)).toArray(Guest[]::new);
    int waits = 0;
    for (int i = 0; i < 1600; i++) {
      comeBackAfter(1000, all);
      assertThat(waitLeftNs()).isZero();
      sync(all);
      comeBackAfter(1000, all);
      assertThat(waitLeftNs()).isZero();
      sync(all);
      comeBackAfter(1000, crowd);
      long leftNs = waitLeftNs();
      waits += leftNs > 0 ? 1 : 0;
      nowNs += leftNs;
      assertThat(waitLeftNs()).isZero();
      sync(crowd);
    }
    assertThat(waits).isBetween(1, 60);
  }
}
