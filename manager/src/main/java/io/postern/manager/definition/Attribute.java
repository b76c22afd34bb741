package io.postern.manager.definition;

import static io.postern.manager.definition.ObjectType.CHANNEL;
import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;
import static io.postern.manager.definition.ObjectType.QMODEL;
import static io.postern.manager.definition.ObjectType.QREMOTE;
import static io.postern.manager.definition.ObjectType.TOPIC;
import static io.postern.manager.definition.ObjectType.USER;
import static io.postern.manager.definition.Scope.ALL;
import static io.postern.manager.definition.Scope.LOCAL;
import static io.postern.manager.definition.Scope.MANAGER;
import static io.postern.manager.definition.Scope.MESSAGE_CHANNELS;
import static io.postern.manager.definition.Scope.QUEUES;
import static io.postern.manager.definition.Scope.RECEIVER;
import static io.postern.manager.definition.Scope.SENDER;

import io.postern.manager.selector.Selector;
import io.postern.transport.link.CipherSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one table of attributes, which drives MQSC, validation, storage and display. A row holds the
 * objects that have the attribute, its kind, its default and its description. Attributes are stored
 * by name, so rows may be moved but never renamed.
 */
@SuppressWarnings("ImmutableEnumChecker") // Scopes and kinds are records of unmodifiable values.
public enum Attribute {
  DESCR(ALL, text(256), "", "What the object is for"),

  // The queue manager
  DEADQ(MANAGER, queue(), "SYSTEM.DEAD.LETTER.QUEUE", "Takes what cannot be delivered"),
  DEFXMITQ(MANAGER, queue(), "", "Transmission queue when no other applies"),
  MAXUMSGS(MANAGER, from(1), "1000000", "Most messages in one transaction"),
  TRIGINT(MANAGER, from(0), "999999999", "Milliseconds until FIRST may fire again"),
  AUTODEFQ(MANAGER, enabled(), "ENABLED", "Whether first use creates a queue"),
  MAXHOPS(MANAGER, range(1, 255), "16", "Most channels that a message may cross"),
  MAXMSGL(
      Scope.of(QMGR, QLOCAL, QMODEL, CHANNEL),
      range(0, 104_857_600),
      "104857600",
      "Longest message, in bytes"),

  // Queues
  PUT(QUEUES, enabled(), "ENABLED", "Whether messages may be put"),
  GET(Scope.of(QLOCAL, QMODEL, QALIAS), enabled(), "ENABLED", "Whether messages may be got"),
  DEFPSIST(QUEUES, choice("YES", "NO"), "YES", "Persistence, if left to the queue"),
  DEFPRTY(QUEUES, range(0, 9), "4", "Priority, if left to the queue"),
  MAXDEPTH(LOCAL, from(0), "999999999", "Most messages; the default is no limit"),
  USAGE(LOCAL, choice("NORMAL", "XMITQ"), "NORMAL", "Whether a channel serves it"),
  MSGDLVSQ(LOCAL, choice("PRIORITY", "FIFO"), "PRIORITY", "Order of delivery"),
  SHARE(LOCAL, new Kind.Flag(), "YES", "Whether it may have several consumers"),
  BOTHRESH(LOCAL, from(0), "12", "Rollbacks before a message is moved; 0 is endless"),
  BOQNAME(LOCAL, queue(), "", "Takes messages that reach BOTHRESH"),
  RDLVDLY(
      LOCAL,
      new Kind.Range(0, 999_999_999, true),
      "AUTO",
      "First redelivery delay in milliseconds, then doubling; AUTO is at once three times, then 1000"),
  RDLVMAX(LOCAL, from(0), "60000", "Longest redelivery delay, in milliseconds"),
  RDLVSEQ(
      LOCAL,
      choice("AUTO", "RELAXED", "STRICT"),
      "AUTO",
      "Whether later messages wait behind delayed redeliveries; AUTO is once there is one for each consumer"),
  DEFTYPE(
      Scope.of(QMODEL),
      choice("TEMPDYN", "PERMDYN"),
      "TEMPDYN",
      "Whether its queues are temporary"),
  RNAME(Scope.of(QREMOTE), queue(), "", "The queue's name where it lives"),
  RQMNAME(Scope.of(QREMOTE), new Kind.Name(QMGR), "", "The queue manager where it lives"),
  XMITQ(Scope.of(QREMOTE, CHANNEL).only("SDR"), queue(), "", "The transmission queue"),
  TARGET(Scope.of(QALIAS), queue(), "", "The object that the alias stands for"),
  TARGTYPE(Scope.of(QALIAS), choice("QUEUE", "TOPIC"), "QUEUE", "What TARGET names"),

  // Triggering
  TRIGGER(LOCAL, new Kind.Flag(), "NO", "Whether messages start a program"),
  TRIGTYPE(LOCAL, choice("FIRST", "EVERY", "DEPTH", "NONE"), "FIRST", "Which puts fire"),
  TRIGDPTH(LOCAL, from(1), "1", "The depth at which DEPTH fires"),
  TRIGMPRI(LOCAL, range(0, 9), "0", "Lowest priority that counts for a trigger"),
  TRIGDATA(LOCAL, text(64), "", "Text passed in the trigger message"),
  TRIGSEL(
      LOCAL,
      new Kind.Text(10_240, Selector::parse),
      "",
      "Selects the messages that count for a trigger"),
  INITQ(LOCAL, queue(), "", "Takes the trigger messages"),
  PROCESS(LOCAL, new Kind.Name(ObjectType.PROCESS), "", "The process to start"),
  APPLICID(Scope.of(ObjectType.PROCESS), text(256), "", "The program or class to start"),
  APPLTYPE(
      Scope.of(ObjectType.PROCESS),
      choice("DEF", "UNIX", "WINDOWS", "JAVA", "CICS"),
      "DEF",
      "What APPLICID names"),
  USERDATA(Scope.of(ObjectType.PROCESS), text(128), "", "Text passed to the program"),
  ENVRDATA(Scope.of(ObjectType.PROCESS), text(128), "", "Text about its environment"),

  // Topics
  TOPICSTR(Scope.of(TOPIC), text(10_240), "", "The topic string"),
  PUB(Scope.of(TOPIC), enabledOrAsParent(), "ENABLED", "Whether programs may publish"),
  SUB(Scope.of(TOPIC), enabledOrAsParent(), "ENABLED", "Whether programs may subscribe"),

  // Channels
  CHLTYPE(
      Scope.of(CHANNEL),
      choice("SDR", "RCVR", "SVRCONN"),
      "",
      "Sender, receiver or server connection"),
  CONNAME(
      SENDER,
      new Kind.Text(1024, ConnectionName::parse),
      "",
      "The partner's host(port), or several with commas between"),
  BATCHSZ(MESSAGE_CHANNELS, range(1, 9999), "1000", "Most messages in a batch"),
  BATCHLIM(SENDER, range(0, 999_999), "5000", "Kilobytes that end a batch; 0 is no limit"),
  HBINT(
      Scope.of(CHANNEL),
      range(0, 999_999),
      "10",
      "Seconds between a sender's heartbeats; 0 or over 600 counts as 600"),
  SHORTRTY(SENDER, from(0), "999999999", "Reconnection attempts before LONGTMR applies"),
  SHORTTMR(SENDER, from(0), "5", "Most seconds between those attempts"),
  LONGRTY(SENDER, from(0), "999999999", "Further attempts before the channel stops"),
  LONGTMR(SENDER, from(0), "60", "Seconds between the further attempts"),
  MRRTY(RECEIVER, from(0), "10", "Retries of a put to a full or inhibited queue"),
  MRTMR(RECEIVER, from(0), "1000", "Milliseconds between those retries"),
  USEDLQ(MESSAGE_CHANNELS, choice("YES", "NO"), "YES", "Whether it may dead-letter"),
  MAXINST(Scope.of(CHANNEL).only("SVRCONN"), from(0), "999999999", "Most connections at once"),
  USERID(SENDER, new Kind.Name(USER), "", "The user that it presents to its partner"),
  PASSWORD(
      Scope.of(CHANNEL, USER).only("SDR"),
      new Kind.Secret(1024),
      "",
      "What a sender presents, or what a user's PWHASH is made from"),

  // Users
  ADMIN(Scope.of(USER), choice("YES", "NO"), "NO", "Whether the user may run MQSC"),
  PWHASH(Scope.of(USER), new Kind.Secret(1024), "", "The hash of the user's password"),
  GROUPS(Scope.of(USER), text(4096), "", "The user's groups, with commas between"),

  // Security
  CHCKAUTH(
      MANAGER,
      enabled(),
      "DISABLED",
      "Whether authority is enforced; the first SET AUTHREC enables it"),
  CHLAUTH(MANAGER, enabled(), "ENABLED", "Whether the rules of SET CHLAUTH apply"),
  CONNAUTH(
      MANAGER,
      new Kind.Name(ObjectType.AUTHINFO),
      "SYSTEM.DEFAULT.AUTHINFO.IDPWOS",
      "The AUTHINFO that applies to logins"),
  PLAINTXT(
      Scope.of(QMGR, CHANNEL).only("SDR"),
      choice("YES", "NO"),
      "NO",
      "Whether a TLS port takes plain links too, or a sender may send its password in clear"),
  MCAUSER(Scope.of(CHANNEL), new Kind.Name(USER), "", "The user whose authority its callers have"),
  PUTAUT(RECEIVER, choice("DEF", "CTX"), "DEF", "CTX checks each message's user as well"),
  SSLCIPH(
      Scope.of(CHANNEL),
      new Kind.Text(64, CipherSpec::parse),
      "",
      "The TLS that it needs, such as ANY_TLS13"),
  SSLCAUTH(
      Scope.of(CHANNEL),
      choice("REQUIRED", "OPTIONAL"),
      "REQUIRED",
      "With SSLCIPH, whether a caller needs a certificate"),
  SSLPEER(
      Scope.of(CHANNEL),
      new Kind.Text(1024, NamePattern::parse),
      "",
      "What the name in the peer's certificate must have"),
  CHCKHOST(
      SENDER, choice("YES", "NO"), "YES", "Whether the partner's certificate must name its host"),
  AUTHTYPE(Scope.LOGINS, choice("IDPWOS"), "IDPWOS", "Passwords are those of DEFINE USER"),
  CHCKCLNT(
      Scope.LOGINS,
      passwordCheck(),
      "OPTIONAL",
      "Whether a client with a mapped certificate needs a password too"),
  CHCKLOCL(
      Scope.LOGINS,
      passwordCheck(),
      "OPTIONAL",
      "The same, for clients in the queue manager's JVM"),
  ADOPTCTX(
      Scope.LOGINS,
      choice("YES", "NO"),
      "YES",
      "Whether a user with a password goes before MCAUSER"),
  FAILDLAY(Scope.LOGINS, range(0, 60), "0", "Seconds before a failed login is answered"),
  CREATOR(
      Scope.of(QLOCAL),
      new Kind.Name(USER),
      "",
      "Who made it from a PERMDYN model, and may read and delete it");

  private static final Map<String, Attribute> BY_KEYWORD = new HashMap<>();

  static {
    for (Attribute attribute : values()) {
      BY_KEYWORD.put(attribute.name(), attribute);
    }
    BY_KEYWORD.put("TARGQ", TARGET);
  }

  private final Scope scope;
  private final Kind kind;
  private final String defaultValue;
  private final String description;

  Attribute(Scope scope, Kind kind, String defaultValue, String description) {
    this.scope = scope;
    this.kind = kind;
    this.defaultValue = defaultValue;
    this.description = description;
  }

  /** The attribute with this upper-case keyword or synonym, if there is one. */
  public static @Nullable Attribute named(String keyword) {
    return BY_KEYWORD.get(keyword);
  }

  /** The flag that this upper-case keyword turns off, as NOSHARE does SHARE, if there is one. */
  public static @Nullable Attribute negatedBy(String keyword) {
    Attribute attribute = keyword.startsWith("NO") ? named(keyword.substring(2)) : null;
    return attribute != null && attribute.isFlag() ? attribute : null;
  }

  /** Whether objects of this type have the attribute; for channels, whether any type has. */
  public boolean belongsTo(ObjectType type) {
    return scope.types().contains(type);
  }

  /** Whether channels with this CHLTYPE have the attribute. */
  public boolean belongsToChannel(String channelType) {
    return belongsTo(CHANNEL)
        && (scope.channelTypes().isEmpty() || scope.channelTypes().contains(channelType));
  }

  public Kind kind() {
    return kind;
  }

  /** Whether MQSC writes it as a bare keyword or its NO form. */
  public boolean isFlag() {
    return kind instanceof Kind.Flag;
  }

  /** Whether the value must stay out of every display and log. */
  public boolean isSecret() {
    return kind instanceof Kind.Secret;
  }

  public String defaultValue() {
    return defaultValue;
  }

  public String description() {
    return description;
  }

  private static Kind text(int maxLength) {
    return new Kind.Text(maxLength, anyText -> {});
  }

  private static Kind queue() {
    return new Kind.Name(QLOCAL);
  }

  private static Kind range(int min, int max) {
    return new Kind.Range(min, max, false);
  }

  private static Kind from(int min) {
    return range(min, 999_999_999);
  }

  private static Kind choice(String... choices) {
    return new Kind.Choice(List.of(choices), Map.of());
  }

  private static Kind passwordCheck() {
    return choice("NONE", "OPTIONAL", "REQUIRED", "REQDADM");
  }

  private static Kind enabled() {
    return choice("ENABLED", "DISABLED");
  }

  private static Kind enabledOrAsParent() {
    return new Kind.Choice(List.of("ENABLED", "DISABLED"), Map.of("ASPARENT", "ENABLED"));
  }
}
