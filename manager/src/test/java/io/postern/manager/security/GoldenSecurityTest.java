package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.Reason;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.FrameType;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.message.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The users, authority records, channel rules and owners that the first release stored must keep
 * their meaning. Never write its folder again.
 */
class GoldenSecurityTest extends Guarded {
  private static final Path GOLDEN = Path.of("src/test/resources/folder-2");

  @BeforeEach
  void startOnTheGoldenFolder(@TempDir Path copy) throws IOException {
    stop();
    folder = copy.resolve("journal");
    try (Stream<Path> paths = Files.walk(GOLDEN)) {
      for (Path path : paths.toList()) {
        Files.copy(path, folder.resolve(GOLDEN.relativize(path)));
      }
    }
    start();
  }

  @Test
  void authorityRecordsGrantWhatTheyDid() throws InterruptedException {
    Caller ann = loggedIn("ann");

    assertThat(ann.ask(new Check(1, Address.queue("APP.IN"))).type()).isEqualTo(FrameType.CHECKED);
    assertRefused(ann.ask(new Check(1, Address.queue("APP.SECRET"))), Reason.NOT_AUTHORIZED, "PUT");
    assertRefused(
        loggedIn("bob").ask(new Check(1, Address.queue("APP.IN"))), Reason.NOT_AUTHORIZED, "PUT");
    assertThat(mqsc("DISPLAY AUTHREC PROFILE('APP.**')"))
        .contains("GROUP(apps)", "AUTHLIST(BROWSE,GET,PUT)");
  }

  @Test
  void channelRulesBlockAndMapAsTheyDid() throws InterruptedException {
    assertRefused(
        from("198.51.100.9").greet("ann", PASSWORD, ""), Reason.NOT_AUTHORIZED, "BLOCKADDR");
    assertRefused(from(FAR).greet("bob", PASSWORD, "TILLS"), Reason.NOT_AUTHORIZED, "BLOCKUSER");

    withCertificate("CN=till,O=Shop").greet("", "", "TILLS");

    assertThat(mqsc("DISPLAY CONN(*) WHERE(CHANNEL EQ TILLS)")).contains("USERID(ann)");
  }

  @Test
  void aBranchAndASubscriptionStillBelongToTheirUser() throws InterruptedException {
    Caller ann = loggedIn("ann");
    Caller bob = loggedIn("bob");

    assertThat(bob.ask(new ListPrepared(1))).isEqualTo(new Prepared(1, List.of()));
    assertThat(ann.ask(new ListPrepared(1)))
        .isEqualTo(new Prepared(1, List.of(new BranchId(1, "0a", "0b"))));
    assertRefused(bob.ask(new Unsubscribe(1, "news")), Reason.NOT_AUTHORIZED, "RESUME");
    assertThat(ann.ask(new Unsubscribe(1, "news"))).isEqualTo(new Done(1));
  }
}
