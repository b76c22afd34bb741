package io.postern.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.internal.LocalGroup;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.security.PasswordHash;
import io.postern.server.testing.OpenSsl;
import io.postern.server.testing.Ports;
import io.postern.server.testing.Slapd;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityRuntimeException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins against a real directory, set up as docs/ldap.md says. */
@Tag("long")
class LdapTest {
  private static final String PASSWORD = "sésame";
  private static final String UNAVAILABLE = "directory of AUTHINFO(STAFF) cannot be used";
  private static final String ANN = "cn=Lee\\, Ann (Sales/EU),ou=people,dc=shop";
  private static final String ENTRIES =
      String.join(
          "\n\n",
          "dn: dc=shop\nobjectClass: domain\ndc: shop",
          "dn: ou=people,dc=shop\nobjectClass: organizationalUnit\nou: people",
          "dn: ou=groups,dc=shop\nobjectClass: organizationalUnit\nou: groups",
          "dn: cn=postern,dc=shop\nobjectClass: person\nsn: x\nuserPassword: searcher",
          person(ANN, "ann", "mail: ann@shop\nseeAlso: cn=tills,ou=groups,dc=shop"),
          person("uid=ada,ou=people,dc=shop", "ada", "cn: Ada"),
          person("uid=bob,ou=people,dc=shop", "bob", "cn: Bob\nseeAlso: cn=tills,dc=shop"),
          person("uid=eve,ou=people,dc=shop", "eve", "cn: Eve"),
          person("uid=root,ou=people,dc=shop", "root", "cn: Root"),
          person("cn=Twin 1,ou=people,dc=shop", "twin", "title: first"),
          person("cn=Twin 2,ou=people,dc=shop", "twin", "title: second"),
          person("uid=outsider,dc=shop", "outsider", "cn: Outsider"),
          group(
              "tills",
              ANN + "\nmember: cn=apps,ou=groups,dc=shop\nseeAlso: cn=apps,ou=groups,dc=shop"),
          group("apps", "cn=tills,ou=groups,dc=shop"),
          group("mq-admins", "uid=ada,ou=people,dc=shop"),
          group("mq-watchers", "uid=eve,ou=people,dc=shop"),
          "dn: cn=tills,dc=shop\nobjectClass: groupOfNames\nmember: uid=bob,ou=people,dc=shop",
          "dn: cn=unix,ou=groups,dc=shop\nobjectClass: posixGroup\ngidNumber: 1\nmemberUid: ann\n");

  @TempDir static Path shared;
  private static Slapd slapd;

  @TempDir Path folder;
  private QueueManager manager;

  private static String person(String dn, String uid, String more) {
    return "dn: %s\nobjectClass: inetOrgPerson\nsn: x\nuid: %s\nuserPassword:: %s\n%s"
        .formatted(dn, uid, Base64.getEncoder().encodeToString(PASSWORD.getBytes(UTF_8)), more);
  }

  private static String group(String name, String member) {
    return "dn: cn=%s,ou=groups,dc=shop\nobjectClass: groupOfNames\nmember: %s"
        .formatted(name, member);
  }

  @BeforeAll
  static void startDirectory() throws Exception {
    slapd = new Slapd(shared, ENTRIES, false);
    Files.writeString(shared.resolve("password"), "searcher\n");
  }

  @AfterAll
  static void stopDirectory() {
    slapd.close();
  }

  /** The manual's script, and a local administrator. */
  private static String script() throws IOException {
    String manual = Files.readString(Path.of("../docs/ldap.md")).split("```mqsc\\R|```", -1)[1];
    return manual
            .replaceFirst("CONNAME\\('.*?'\\)", "CONNAME('127.0.0.1(" + slapd.tlsPort + ")')")
            .replace("/run/secrets/ldap", shared.resolve("password").toString())
        + "DEFINE USER('root') ADMIN(YES) PWHASH('%s') REPLACE\n"
            .formatted(PasswordHash.of("local", 1));
  }

  @BeforeEach
  void start() throws IOException {
    manager =
        QueueManager.builder("LDAP")
            .data(folder.resolve("data"))
            .listen(0)
            .trustStore(shared.resolve("ca.crt"), "")
            .mqsc(script())
            .start();
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  private void alter(String attributes) {
    manager.mqsc("ALTER AUTHINFO(STAFF) AUTHTYPE(IDPWLDAP) " + attributes);
  }

  private JMSContext connectOnce(String user, String password) {
    return new PosternConnectionFactory(manager.url() + "?connectTimeoutMs=120000")
        .createContext(user, password);
  }

  /** On a busy machine the directory can miss a timeout, which a caller then waits out. */
  private static <T> T patiently(Callable<T> login) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .ignoreExceptionsMatching(error -> String.valueOf(error.getMessage()).contains("2059"))
        .until(login, result -> true);
  }

  private JMSContext connect(String user, String password) {
    return patiently(() -> connectOnce(user, password));
  }

  private static Role roleAt(QueueManager replica, String user, String password) {
    return patiently(
        () ->
            ManagerInternals.of(replica)
                .logInToAdminister(user, password, InetAddress.getLoopbackAddress()));
  }

  private static void send(JMSContext context, String queue) {
    context.createProducer().send(context.createQueue(queue), "text");
  }

  private void assertRefused(String user, String password, String cause) {
    assertThatThrownBy(() -> connect(user, password))
        .as(user)
        .isInstanceOf(JMSSecurityRuntimeException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ann", "ANN", "uid=ann", ANN})
  void aUserLogsInUnderAnyOfItsNamesAndHasItsGroupsAuthority(String login) {
    manager.mqsc("DEFINE QLOCAL(SECRET)");
    try (JMSContext ann = connect(login, PASSWORD)) {
      send(ann, "APP.ORDERS");
      assertThat(manager.mqsc("DISPLAY CONN(*) USERID")).contains("USERID(ann)");
      assertThatThrownBy(() -> send(ann, "SECRET")).hasMessageContaining("No PUT authority");
    }
    assertRefused("bob", PASSWORD, "No CONNECT authority");
  }

  @Test
  void nothingButTheRightPasswordOfOneUserUnderTheBasePasses() {
    for (String password : List.of("wrong", "", " ", "\0", "x".repeat(2000))) {
      assertRefused("ann", password, "is wrong");
    }
    for (String login :
        List.of(
            "an*",
            "ann)(uid=*",
            "ann\\",
            "\\61nn",
            "sn=x",
            "twin",
            "outsider",
            "uid=outsider,dc=shop",
            "uid=none,ou=people,dc=shop",
            "a=b,ou=people,dc=shop",
            "uid=#,=",
            " ")) {
      assertRefused(login, PASSWORD, "is wrong");
    }
    assertRefused("", "", "are needed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          NESTGRP(NO) | GROUP('tills') | true
          NESTGRP(NO) | GROUP('apps') | false
          NESTGRP(YES) | GROUP('apps') | true
          GRPFIELD(' ') | GROUP('CN=Tills, OU=groups, DC=shop') | true
          GRPFIELD(' ') | GROUP('tills') | false
          GRPFIELD('cn') | GROUP('cn=tills') | true
          AUTHORMD(SEARCHUSR) FINDGRP('seeAlso') NESTGRP(NO) | GROUP('tills') | true
          AUTHORMD(SEARCHUSR) FINDGRP('seeAlso') NESTGRP(NO) | GROUP('apps') | false
          AUTHORMD(SEARCHUSR) FINDGRP('seeAlso') | GROUP('apps') | true
          AUTHORMD(SRCHGRPSN) CLASSGRP('posixGroup') FINDGRP('memberUid') | GROUP('unix') | true
          AUTHORMD(OS) ADMINGRP(' ') READGRP(' ') | GROUP('tills') | false
          AUTHORMD(OS) ADMINGRP(' ') READGRP(' ') | GROUP('local') | true
          USRFIELD('mail') | PRINCIPAL('ann') | true
          USRFIELD('mail') | PRINCIPAL('mail=ann@shop') | true
          """)
  void aRecordAppliesAsTheAttributesSay(String attributes, String grantee, boolean applies) {
    alter(attributes);
    manager.mqsc(
        """
        DEFINE USER('ann') GROUPS('local')
        DEFINE QLOCAL(Q)
        SET AUTHREC OBJTYPE(QMGR) GROUP('nobody') AUTHADD(CONNECT)
        SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) %s AUTHADD(PUT)
        """
            .formatted(grantee));

    try (JMSContext ann = connect(attributes.contains("mail") ? "ann@shop" : "ann", PASSWORD);
        JMSContext bob = connect("uid=bob", PASSWORD)) {
      assertThatThrownBy(() -> send(bob, "Q")).hasMessageContaining("No PUT");
      if (applies) {
        send(ann, "Q");
      } else {
        assertThatThrownBy(() -> send(ann, "Q")).hasMessageContaining("No PUT");
      }
    }
  }

  @Test
  void groupsGiveRolesButNeverADefinedUsersName() {
    assertThat(roleAt(manager, "ada", PASSWORD)).isEqualTo(Role.ADMINISTRATOR);
    assertThat(roleAt(manager, "eve", PASSWORD)).isEqualTo(Role.READ_ONLY);
    assertThatThrownBy(() -> roleAt(manager, "ann", PASSWORD)).hasMessageContaining("ADMIN(YES)");

    Stream.of("root", "ROOT", "uid=root")
        .forEach(name -> assertRefused(name, PASSWORD, "is wrong"));
    assertThat(roleAt(manager, "root", "local")).isEqualTo(Role.ADMINISTRATOR);
  }

  @Test
  void leavingTheDirectoryClosesItsUsersConnections() {
    try (JMSContext ann = connect("ann", PASSWORD)) {
      send(ann, "APP.ORDERS");
      manager.mqsc("ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");

      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> manager.mqsc("DISPLAY CONN(*)").contains("found nothing"));
    }
  }

  @Test
  void aSilentDirectoryHoldsUpNoDefinedUserAndTheNextServerIsTried() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      alter("CONNAME('127.0.0.1(%s)')".formatted(silent.getLocalPort()));
      CompletableFuture<?> waiting =
          CompletableFuture.supplyAsync(() -> connectOnce("ann", PASSWORD));
      try (Socket held = silent.accept();
          JMSContext root = connectOnce("root", "local")) {
        send(root, "APP.ORDERS");
        assertThatThrownBy(waiting::join).hasMessageContaining(UNAVAILABLE);
        assertThat(held.getInputStream().read()).as("a TLS handshake").isEqualTo(22);
      }
    }

    alter("CONNAME('127.0.0.1(%s),127.0.0.1(%s)')".formatted(Ports.reserve(), slapd.tlsPort));
    connect("ann", PASSWORD).close();
  }

  @Test
  void anOutageCountsAsNobodysFailure() {
    slapd.stop();
    try {
      for (int i = 0; i < 8; i++) {
        assertUnavailable();
      }
    } finally {
      slapd.start();
    }
    connect("ann", PASSWORD).close();
  }

  private void assertUnavailable() {
    assertThatThrownBy(() -> connectOnce("ann", PASSWORD))
        .isInstanceOf(JMSRuntimeException.class)
        .isNotInstanceOf(JMSSecurityRuntimeException.class)
        .hasMessageContaining(UNAVAILABLE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"LDAPPWD('wrong')", "LDAPPWD(' ')", "BASEDNU('ou=none,dc=shop')"})
  void aWrongSettingIsNotTheUsersFault(String attribute) {
    alter(attribute);

    assertUnavailable();
  }

  @Test
  void theDirectorysCertificateMustBeTrustedAndNameItsHost() throws Exception {
    OpenSsl openssl = new OpenSsl(folder);
    try (Slapd other = new Slapd(folder, ENTRIES, true)) {
      openssl.issue("qm", "-CA ca.crt -CAkey ca.key");
      manager.close();
      manager =
          QueueManager.builder("LDAP")
              .data(folder.resolve("data"))
              .listen(0)
              .keyStore(folder.resolve("qm.crt"), "")
              .privateKey(folder.resolve("qm.key"))
              .trustStore(folder.resolve("ca.crt"), "")
              .start();
      assertNoLoginWith("DESCR('Its signer is not trusted')");

      alter("CONNAME('127.0.0.1(%s)')".formatted(other.tlsPort));
      assertThat(roleAt(manager, "ada", PASSWORD)).isEqualTo(Role.ADMINISTRATOR);
      assertNoLoginWith("SECCOMM(ANON)");

      other.stop();
      openssl.run(
          "req -x509 -key ldap.key -out ldap.crt -subj /CN=elsewhere -CA ca.crt -CAkey ca.key");
      other.start();
      assertNoLoginWith("SECCOMM(YES)");
    }
  }

  private void assertNoLoginWith(String attributes) {
    alter(attributes);
    assertThatThrownBy(
            () ->
                ManagerInternals.of(manager)
                    .logInToAdminister("ada", PASSWORD, InetAddress.getLoopbackAddress()))
        .hasMessageContaining(UNAVAILABLE);
  }

  @Test
  void followersCheckLoginsAndAClientGoesOnThroughAFailover() throws IOException {
    String plain =
        script()
            + "ALTER AUTHINFO(STAFF) SECCOMM(NO) CONNAME('127.0.0.1(%s)')".formatted(slapd.port);
    try (LocalGroup group = LocalGroup.start("BANK", 3, folder.resolve("group"), plain)) {
      QueueManager leader = group.leader();
      for (QueueManager replica : group.replicas()) {
        await()
            .atMost(Duration.ofMinutes(1))
            .ignoreExceptions()
            .until(() -> roleAt(replica, "eve", PASSWORD) == Role.READ_ONLY);
      }
      PosternConnectionFactory factory = new PosternConnectionFactory(group.url());
      try (JMSContext ann = patiently(() -> factory.createContext("ann", PASSWORD))) {
        send(ann, "APP.ORDERS");
        group.kill(leader);
        send(ann, "APP.ORDERS");
      }
      assertThat(group.leader().mqsc("DISPLAY QLOCAL(APP.ORDERS)")).contains("CURDEPTH(2)");
    }
  }
}
