package io.postern.jms.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.security.Identity;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Authority as an application meets it. */
class AuthorityTest extends Secured {
  private static final Queue ORDERS = new PosternQueue("APP.ORDERS");
  private static final Queue PAYROLL = new PosternQueue("APP.PAYROLL");

  private QueueManager manager;

  @BeforeEach
  void start() throws IOException {
    manager = closing(builder("SECURE").start());
    manager.mqsc(
        user("ann", "GROUPS('clerks', 'apps')")
            + user("bob", "")
            + user("root", "ADMIN(YES)")
            + """
            DEFINE QLOCAL(APP.ORDERS)
            DEFINE QLOCAL(APP.PAYROLL)
            DEFINE TOPIC(PRICES) TOPICSTR('prices')
            DEFINE TOPIC(INSIDE) TOPICSTR('prices/inside')
            SET AUTHREC OBJTYPE(QMGR) GROUP('nobody') AUTHADD(CONNECT)
            SET AUTHREC PROFILE('APP.**') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT,GET)
            SET AUTHREC PROFILE(APP.PAYROLL) OBJTYPE(QUEUE) GROUP('apps') AUTHRMV(ALL)
            SET AUTHREC PROFILE(PRICES) OBJTYPE(TOPIC) GROUP('apps') AUTHADD(PUB,SUB)
            SET AUTHREC PROFILE(INSIDE) OBJTYPE(TOPIC) GROUP('apps') AUTHRMV(ALL)
            """);
  }

  @Test
  void aRefusalNamesTheObjectAndThePermissionAndTheLogAddsTheUser() throws JMSException {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream errors = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      Session ann = session(manager, "ann");
      assertDenied(() -> send(ann, PAYROLL, "raise"), "PUT", "APP.PAYROLL");
      assertDenied(() -> ann.createConsumer(PAYROLL), "GET", "APP.PAYROLL");
      assertDenied(() -> ann.createBrowser(ORDERS).getEnumeration(), "BROWSE", "APP.ORDERS");
      send(ann, ORDERS, "still connected");
      assertThat(next(ann.createConsumer(ORDERS)).getBody(String.class))
          .isEqualTo("still connected");
    } finally {
      System.setErr(errors);
    }
    assertThat(log.toString(UTF_8))
        .contains("User 'ann' has no PUT authority on queue APP.PAYROLL")
        .doesNotContain(PASSWORD);
  }

  @Test
  void firstUseCreatesAQueueOnlyWithCrt() throws JMSException {
    Session ann = session(manager, "ann");
    Queue fresh = new PosternQueue("APP.NEW");
    assertDenied(() -> send(ann, fresh, "a"), "CRT", "APP.NEW");
    assertDenied(() -> ann.createConsumer(fresh), "CRT", "APP.NEW");
    manager.mqsc("SET AUTHREC PROFILE('APP.**') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(CRT)");
    send(ann, fresh, "a");
    assertThat(manager.mqsc("DIS Q(APP.NEW)")).contains("CURDEPTH(1)");
  }

  @Test
  void lostAuthorityEndsOpenProducersAndConsumers() throws JMSException {
    Session ann = session(manager, "ann");
    MessageProducer producer = ann.createProducer(ORDERS);
    MessageConsumer consumer = ann.createConsumer(ORDERS);
    producer.send(ann.createMessage());
    next(consumer);
    manager.mqsc("ALTER USER('ann') GROUPS('clerks')");
    send(session(manager, "root"), ORDERS, "not for her");
    assertDenied(() -> producer.send(ann.createMessage()), "PUT");
    assertDenied(() -> consumer.receive(PATIENCE_MS), "GET");
    assertThat(next(session(manager, "root").createConsumer(ORDERS)).getBody(String.class))
        .isEqualTo("not for her");
  }

  @Test
  void aWildcardCannotTakeInAProtectedTopic() throws JMSException {
    Session ann = session(manager, "ann");
    for (String topic :
        List.of("#", "+/eu", "prices/#", "prices/+", "prices/+/gold", "prices/inside/gold")) {
      assertDenied(() -> ann.createConsumer(new PosternTopic(topic)), "SUB");
    }
    assertDenied(
        () -> send(ann, new PosternTopic("prices/inside/gold"), "1"), "PUB", "prices/inside/gold");
    MessageConsumer europe = ann.createConsumer(new PosternTopic("prices/eu/#"));
    send(ann, new PosternTopic("prices/eu/gold"), "2");
    assertThat(next(europe).getBody(String.class)).isEqualTo("2");
    manager.mqsc(
        """
        DEFINE TOPIC(BIDS) TOPICSTR('prices/eu/bids')
        SET AUTHREC PROFILE(BIDS) OBJTYPE(TOPIC) GROUP('apps') AUTHRMV(ALL)
        """);
    send(session(manager, "root"), new PosternTopic("prices/eu/bids"), "3");
    assertDenied(() -> europe.receive(PATIENCE_MS), "prices/eu/bids");
  }

  @Test
  void anotherUsersSubscriptionCannotBeJoinedOrReplaced() throws JMSException {
    manager.mqsc("SET AUTHREC PROFILE(PRICES) OBJTYPE(TOPIC) PRINCIPAL('bob') AUTHADD(SUB)");
    PosternTopic europe = new PosternTopic("prices/eu");
    session(manager, "ann").createSharedDurableConsumer(europe, "hers").close();
    Session bob = session(manager, "bob");
    assertDenied(() -> bob.createSharedDurableConsumer(europe, "hers"), "RESUME");
    assertDenied(
        () -> bob.createSharedDurableConsumer(new PosternTopic("prices/us"), "hers"), "RESUME");
    manager.mqsc("SET AUTHREC PROFILE(PRICES) OBJTYPE(TOPIC) PRINCIPAL('bob') AUTHADD(RESUME)");
    bob.createSharedDurableConsumer(europe, "hers");
  }

  @Test
  void aReplyToNeedsPutUnlessItIsTemporary() throws JMSException {
    Session ann = session(manager, "ann");
    Message request = ann.createMessage();
    request.setJMSReplyTo(PAYROLL);
    assertDenied(() -> ann.createProducer(ORDERS).send(request), "APP.PAYROLL", "reply-to");
    request.setJMSReplyTo(ann.createQueue("queue://FAR/APP.ORDERS"));
    assertDenied(() -> ann.createProducer(ORDERS).send(request), "remote queue manager FAR");
    Queue replies = ann.createTemporaryQueue();
    request.setJMSReplyTo(replies);
    ann.createProducer(ORDERS).send(request);
    send(session(manager, "bob"), replies, "answer");

    assertThat(next(ann.createConsumer(replies)).getBody(String.class)).isEqualTo("answer");
  }

  @Test
  void aNonPersistentSendHearsOfAForbiddenReplyToAndTheConnectionLives() throws JMSException {
    Session ann = session(manager, "ann");
    MessageProducer producer = ann.createProducer(ORDERS);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    Message request = ann.createMessage();
    request.setJMSReplyTo(PAYROLL);
    assertDenied(() -> producer.send(request), "APP.PAYROLL");
    assertDenied(() -> producer.send(request), "APP.PAYROLL");
    request.setJMSReplyTo(ORDERS);
    producer.send(request);
    producer.send(request);
    MessageConsumer consumer = ann.createConsumer(ORDERS);
    assertThat(next(consumer).getJMSReplyTo()).isEqualTo(ORDERS);
    assertThat(next(consumer).getJMSReplyTo()).isEqualTo(ORDERS);
  }

  @Test
  void aBackoutCarriesNoForgedOriginAndNoMessageOfATemporaryQueue() throws JMSException {
    manager.mqsc(
        """
        DEFINE QLOCAL(APP.BAD)
        ALTER QLOCAL(APP.ORDERS) BOTHRESH(1) BOQNAME(APP.BAD)
        ALTER QMODEL(SYSTEM.DEFAULT.MODEL.QUEUE) BOQNAME(APP.PAYROLL)
        """);
    Session ann = connect(manager, "ann").createSession(Session.SESSION_TRANSACTED);
    assertDenied(ann::createTemporaryQueue, "APP.PAYROLL", "BOQNAME");
    Message forged = ann.createMessage();
    forged.setStringProperty(PropertyNames.DEAD_DESTINATION, "queue:///APP.PAYROLL");
    ann.createProducer(ORDERS).send(forged);
    ann.commit();
    next(ann.createConsumer(ORDERS));
    ann.rollback();
    assertThat(
            next(ann.createConsumer(new PosternQueue("APP.BAD")))
                .propertyExists(PropertyNames.DEAD_DESTINATION))
        .isFalse();
  }

  @Test
  void aPasswordCanStayOutOfTheUrlAndTheReference() throws Exception {
    Path file = Files.writeString(folder.resolve("secret"), PASSWORD + "\r\n");
    PosternConnectionFactory factory =
        new PosternConnectionFactory(manager.url() + "?user=ann&passwordFile=" + file);
    closing(factory.createConnection());
    assertThat(factory.getReference().toString()).doesNotContain(PASSWORD);
  }

  @Test
  void channelRulesLeaveTheOwnJvmAloneButLoginsAndAuthorityDoNot() throws JMSException {
    manager.mqsc("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('*')");
    assertDenied(() -> connect(manager, "ann"), "BLOCKADDR");
    String url = "vm://SECURE?data=" + manager.dataFolder().path();
    assertDenied(() -> connect(url), "password");
    Session ann = connect(url + "&user=ann&password=" + PASSWORD).createSession();
    assertDenied(() -> send(ann, PAYROLL, "raise"), "PUT");
  }

  @Test
  void onlyAdministratorsLogInToAdminister() throws IOException {
    InetAddress here = InetAddress.getLoopbackAddress();
    ManagerInternals.of(manager).logInToAdminister("root", PASSWORD, here);
    ManagerInternals.of(manager)
        .logInToAdminister(
            Identity.TOKEN_USER, manager.dataFolder().access().orElseThrow().token(), here);
    assertThatThrownBy(() -> ManagerInternals.of(manager).logInToAdminister("root", "", here))
        .hasMessageContaining("is wrong");
    assertThatThrownBy(() -> ManagerInternals.of(manager).logInToAdminister("ann", PASSWORD, here))
        .hasMessageContaining("ADMIN(YES)");
    manager.mqsc("ALTER USER('root') ADMIN(NO)");
    assertThatThrownBy(() -> ManagerInternals.of(manager).logInToAdminister("root", PASSWORD, here))
        .hasMessageContaining("NOT_AUTHORIZED");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void onlyItsOwnerCanEnterTheDataFolder() throws IOException {
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(manager.dataFolder().path())))
        .isEqualTo("rwx------");
  }
}
