package io.postern.manager.turn;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.turn.GroupCommit.Member;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupCommitWindowTest {
  private static final long SYNC_NS = 100_000;

  private final GroupCommitWindow window = new GroupCommitWindow(() -> this.nowNs);
  private final Member sender = window.newMember();
  private final Member consumer = window.newMember();
  private long nowNs;

  private long waitLeftNs() {
    return window.waitLeftNs(SYNC_NS, 1);
  }

  private void sync(Member... answered) {
    window.submitted();
    nowNs += SYNC_NS;
    for (Member session : answered) {
      session.answered();
    }
  }

  private void comeBackAfter(long delayNs, Member... sessions) {
    nowNs += delayNs;
    for (Member session : sessions) {
      session.requested();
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
  void aBatchWaitsForOneWhoCameStraightBackUntilItDoes() {
    shareSyncs(SYNC_NS / 2);
    comeBackAfter(SYNC_NS / 4, consumer);
    assertThat(waitLeftNs()).isEqualTo(2 * SYNC_NS);
    comeBackAfter(SYNC_NS / 4, sender);
    assertThat(waitLeftNs()).isZero();
  }

  @Test
  void whereSyncsOverlapTheWaitIsShortAndALateSessionIsWaitedForAgain() {
    shareSyncs(SYNC_NS / 2);
    for (int i = 0; i < 100; i++) {
      comeBackAfter(1000, consumer);
      assertThat(window.waitLeftNs(SYNC_NS, 8)).isEqualTo(SYNC_NS / 16);
      nowNs += SYNC_NS / 16;
      assertThat(window.waitLeftNs(SYNC_NS, 8)).isZero();
      comeBackAfter(1000, sender);
      sync(sender, consumer);
    }
  }

  @Test
  void aBatchThatNobodyWaitsForStaysOpenForTwoSyncs() {
    assertThat(window.unawaitedWaitLeftNs(SYNC_NS)).isEqualTo(2 * SYNC_NS);
    nowNs += 2 * SYNC_NS;
    assertThat(window.unawaitedWaitLeftNs(SYNC_NS)).isZero();
    sync();
    assertThat(window.unawaitedWaitLeftNs(SYNC_NS)).isEqualTo(2 * SYNC_NS);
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
    Member[] crowd = Stream.generate(window::newMember).limit(8).toArray(Member[]::new);
    Member[] all = Stream.concat(Stream.of(crowd), Stream.of(sender)).toArray(Member[]::new);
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
