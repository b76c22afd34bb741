package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.session.Administration.ScriptResult;
import io.postern.manager.turn.Clock;
import io.postern.manager.turn.Scheduler;
import io.postern.manager.turn.Workers;
import io.postern.transport.Reason;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryUse;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The limits, in memory and in time, on what callers can leave with a queue manager. */
class BoundsTest extends Guarded {
  @Test
  void aStepOfTheWallClockNeitherEndsNorProlongsAThrottle() {
    Clocks clocks = new Clocks();
    PasswordChecker passwords =
        loop.ask(
            (core, done) ->
                done.accept(
                    new PasswordChecker(
                        new DefinedPasswords(core.catalog(), clocks), new Scheduler(clocks))));
    Runnable guess = () -> passwords.check("ann", "guess", FAR, right -> {});
    for (int i = 0; i < 5; i++) {
      guess.run();
    }

    clocks.wallMs += 3_600_000;
    assertThatThrownBy(guess::run).hasMessageContaining("Too many logins");
    clocks.wallMs = 0;
    clocks.monotonicNs += 1_000_000_000;
    guess.run();
  }

  @Test
  void onlySoManyRefusalsAreDelayed() {
    mqsc("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(60)");
    int refusedAtOnce =
        loop.ask(
            (core, done) -> {
              int[] refused = {0};
              for (int i = 0; i < 1024 + 3; i++) {
                core.authenticator()
                    .check("*ann", "guess", ip(FAR), login -> {}, why -> refused[0]++);
              }
              done.accept(refused[0]);
            });
    assertThat(refusedAtOnce).isEqualTo(3);
  }

  @Test
  void scriptsBeyondTheirShareOfMemoryAreRefusedAndAllIsGivenBack() throws InterruptedException {
    String script = "PING QMGR\n".repeat(200) + "*".repeat(10_000_000);
    BlockingQueue<ScriptResult> results = new LinkedBlockingQueue<>();
    long before = handleBytes();
    loop.ask(
        (core, done) -> {
          for (int i = 0; i < 8; i++) {
            core.mqsc().run(script, "a test", results::add);
          }
          done.accept(true);
        });

    for (int i = 0; i < 8; i++) {
      assertThat(results.poll(1, TimeUnit.MINUTES).text())
          .contains(i < 2 ? "other scripts hold" : "Failed: 0");
    }
    assertThat(handleBytes()).isEqualTo(before);
  }

  private long handleBytes() {
    return loop.ask((core, done) -> done.accept(core.log().budget().usedBytes(MemoryUse.HANDLES)));
  }

  @Test
  @Tag("long")
  void aReceiverKeepsNumbersForOnlySoManySenders() throws InterruptedException {
    mqsc("DEFINE CHANNEL(C) CHLTYPE(RCVR)");
    for (int i = 0; i < 4096; i++) {
      assertThat(openAs(i)).isInstanceOf(ChannelOpened.class);
    }

    assertRefused(openAs(4096), Reason.CHANNEL_NOT_AVAILABLE, "takes no new one");
    assertThat(openAs(0)).isInstanceOf(ChannelOpened.class);
    mqsc("RESET CHANNEL(C)");
    assertThat(openAs(4096)).isInstanceOf(ChannelOpened.class);
  }

  private Frame openAs(int incarnation) throws InterruptedException {
    Caller partner = from(HERE);
    partner.greet("", "", Hello.PARTNER);
    return partner.ask(new OpenChannel("C", "QM2", new UUID(1, incarnation), 1, true, false));
  }

  /** A machine whose two clocks move apart, and which hashes at once. */
  private static final class Clocks implements Clock, Workers {
    long wallMs;
    long monotonicNs;

    @Override
    public long nowMs() {
      return wallMs;
    }

    @Override
    public long nowNs() {
      return monotonicNs;
    }

    @Override
    public <T> void compute(Callable<T> work, Consumer<T> then) {
      try {
        then.accept(work.call());
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
