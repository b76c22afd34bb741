package io.postern.manager.definition;

import static io.postern.manager.definition.AttributeScope.ALL;
import static io.postern.manager.definition.AttributeScope.LOCAL;
import static io.postern.manager.definition.AttributeScope.MANAGER;
import static io.postern.manager.definition.AttributeScope.MESSAGE_CHANNELS;
import static io.postern.manager.definition.AttributeScope.QUEUES;
import static io.postern.manager.definition.AttributeScope.RECEIVER;
import static io.postern.manager.definition.AttributeScope.SENDER;
import static io.postern.manager.definition.ObjectType.CHANNEL;
import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;
import static io.postern.manager.definition.ObjectType.QMODEL;
import static io.postern.manager.definition.ObjectType.QREMOTE;
import static io.postern.manager.definition.ObjectType.TOPIC;
import static io.postern.manager.definition.ObjectType.USER;

import io.postern.manager.selector.Selector;
import io.postern.transport.net.CipherSpec;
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
      AttributeScope.of(QMGR, QLOCAL, QMODEL, CHANNEL),
      range(0, 104_857_600),
      "104857600",
      "Longest message, in bytes"),

  // Queues
  PUT(QUEUES, enabled(), "ENABLED", "Whether messages may be put"),
  GET(
      AttributeScope.of(QLOCAL, QMODEL, QALIAS),
      enabled(),
      "ENABLED",
      "Whether messages may be got"),
  DEFPSIST(QUEUES, choice("YES", "NO"), "YES", "Persistence, if left to the queue"),
  DEFPRTY(QUEUES, range(0, 9), "4", "Priority, if left to the queue"),
  MAXDEPTH(LOCAL, from(0), "999999999", "Most messages; the default is no limit"),
  USAGE(LOCAL, choice("NORMAL", "XMITQ"), "NORMAL", "Whether a channel serves it"),
  MSGDLVSQ(LOCAL, choice("PRIORITY", "FIFO"), "PRIORITY", "Order of delivery"),
  SHARE(LOCAL, new AttributeKind.Flag(), "YES", "Whether it may have several consumers"),
  BOTHRESH(LOCAL, from(0), "12", "Rollbacks before a message is moved; 0 is endless"),
  BOQNAME(LOCAL, queue(), "", "Takes messages that reach BOTHRESH"),
  RDLVDLY(
      LOCAL,
      new AttributeKind.Range(0, 999_999_999, true),
      "AUTO",
      "First redelivery delay in milliseconds, then doubling; AUTO is at once three times, then 1000"),
  RDLVMAX(LOCAL, from(0), "60000", "Longest redelivery delay, in milliseconds"),
  RDLVSEQ(
      LOCAL,
      choice("AUTO", "RELAXED", "STRICT"),
      "AUTO",
      "Whether later messages wait behind delayed redeliveries; AUTO is once there is one for each consumer"),
  DEFTYPE(
      AttributeScope.of(QMODEL),
      choice("TEMPDYN", "PERMDYN"),
      "TEMPDYN",
      "Whether its queues are temporary"),
  RNAME(AttributeScope.of(QREMOTE), queue(), "", "The queue's name where it lives"),
  RQMNAME(
      AttributeScope.of(QREMOTE),
      new AttributeKind.Name(QMGR),
      "",
      "The queue manager where it lives"),
  XMITQ(AttributeScope.of(QREMOTE, CHANNEL).only("SDR"), queue(), "", "The transmission queue"),
  TARGET(AttributeScope.of(QALIAS), queue(), "", "The object that the alias stands for"),
  TARGTYPE(AttributeScope.of(QALIAS), choice("QUEUE", "TOPIC"), "QUEUE", "What TARGET names"),

  // Triggering
  TRIGGER(LOCAL, new AttributeKind.Flag(), "NO", "Whether messages start a program"),
  TRIGTYPE(LOCAL, choice("FIRST", "EVERY", "DEPTH", "NONE"), "FIRST", "Which puts fire"),
  TRIGDPTH(LOCAL, from(1), "1", "The depth at which DEPTH fires"),
  TRIGMPRI(LOCAL, range(0, 9), "0", "Lowest priority that counts for a trigger"),
  TRIGDATA(LOCAL, text(64), "", "Text passed in the trigger message"),
  TRIGSEL(
      LOCAL,
      new AttributeKind.Text(10_240, Selector::parse),
      "",
      "Selects the messages that count for a trigger"),
  INITQ(LOCAL, queue(), "", "Takes the trigger messages"),
  PROCESS(LOCAL, new AttributeKind.Name(ObjectType.PROCESS), "", "The process to start"),
  APPLICID(AttributeScope.of(ObjectType.PROCESS), text(256), "", "The program or class to start"),
  APPLTYPE(
      AttributeScope.of(ObjectType.PROCESS),
      choice("DEF", "UNIX", "WINDOWS", "JAVA", "CICS"),
      "DEF",
      "What APPLICID names"),
  USERDATA(AttributeScope.of(ObjectType.PROCESS), text(128), "", "Text passed to the program"),
  ENVRDATA(AttributeScope.of(ObjectType.PROCESS), text(128), "", "Text about its environment"),

  // Topics
  TOPICSTR(AttributeScope.of(TOPIC), text(10_240), "", "The topic string"),
  PUB(AttributeScope.of(TOPIC), enabledOrAsParent(), "ENABLED", "Whether programs may publish"),
  SUB(AttributeScope.of(TOPIC), enabledOrAsParent(), "ENABLED", "Whether programs may subscribe"),

  // Channels
  CHLTYPE(
      AttributeScope.of(CHANNEL),
      choice("SDR", "RCVR", "SVRCONN"),
      "",
      "Sender, receiver or server connection"),
  CONNAME(
      SENDER,
      new AttributeKind.Text(1024, ConnectionName::parse),
      "",
      "The partner's host(port), or several with commas between"),
  BATCHSZ(MESSAGE_CHANNELS, range(1, 9999), "1000", "Most messages in a batch"),
  BATCHLIM(SENDER, range(0, 999_999), "5000", "Kilobytes that end a batch; 0 is no limit"),
  HBINT(
      AttributeScope.of(CHANNEL),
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
  MAXINST(
      AttributeScope.of(CHANNEL).only("SVRCONN"), from(0), "999999999", "Most connections at once"),
  USERID(SENDER, new AttributeKind.Name(USER), "", "The user that it presents to its partner"),
  PASSWORD(
      AttributeScope.of(CHANNEL, USER).only("SDR"),
      new AttributeKind.Secret(1024),
      "",
      "What a sender presents, or what a user's PWHASH is made from"),

  // Users
  ADMIN(AttributeScope.of(USER), choice("YES", "NO"), "NO", "Whether the user may run MQSC"),
  PWHASH(
      AttributeScope.of(USER),
      new AttributeKind.Secret(1024),
      "",
      "The hash of the user's password"),
  GROUPS(AttributeScope.of(USER), text(4096), "", "The user's groups, with commas between"),

  // Security
  CHCKAUTH(
      MANAGER,
      enabled(),
      "DISABLED",
      "Whether authority is enforced; the first SET AUTHREC enables it"),
  CHLAUTH(MANAGER, enabled(), "ENABLED", "Whether the rules of SET CHLAUTH apply"),
  CONNAUTH(
      MANAGER,
      new AttributeKind.Name(ObjectType.AUTHINFO),
      "SYSTEM.DEFAULT.AUTHINFO.IDPWOS",
      "The AUTHINFO that applies to logins"),
  PLAINTXT(
      AttributeScope.of(QMGR, CHANNEL).only("SDR"),
      choice("YES", "NO"),
      "NO",
      "Whether a TLS port takes plain links too, or a sender may send its password in clear"),
  MCAUSER(
      AttributeScope.of(CHANNEL),
      new AttributeKind.Name(USER),
      "",
      "The user whose authority its callers have"),
  PUTAUT(RECEIVER, choice("DEF", "CTX"), "DEF", "CTX checks each message's user as well"),
  SSLCIPH(
      AttributeScope.of(CHANNEL),
      new AttributeKind.Text(64, CipherSpec::parse),
      "",
      "The TLS that it needs, such as ANY_TLS13"),
  SSLCAUTH(
      AttributeScope.of(CHANNEL),
      choice("REQUIRED", "OPTIONAL"),
      "REQUIRED",
      "With SSLCIPH, whether a caller needs a certificate"),
  SSLPEER(
      AttributeScope.of(CHANNEL),
      new AttributeKind.Text(1024, NamePattern::parse),
      "",
      "What the name in the peer's certificate must have"),
  CHCKHOST(
      SENDER, choice("YES", "NO"), "YES", "Whether the partner's certificate must name its host"),
  AUTHTYPE(AttributeScope.LOGINS, choice("IDPWOS"), "IDPWOS", "Passwords are those of DEFINE USER"),
  CHCKCLNT(
      AttributeScope.LOGINS,
      passwordCheck(),
      "OPTIONAL",
      "Whether a client with a mapped certificate needs a password too"),
  CHCKLOCL(
      AttributeScope.LOGINS,
      passwordCheck(),
      "OPTIONAL",
      "The same, for clients in the queue manager's JVM"),
  ADOPTCTX(
      AttributeScope.LOGINS,
      choice("YES", "NO"),
      "YES",
      "Whether a user with a password goes before MCAUSER"),
  FAILDLAY(AttributeScope.LOGINS, range(0, 60), "0", "Seconds before a failed login is answered"),
  CREATOR(
      AttributeScope.of(QLOCAL),
      new AttributeKind.Name(USER),
      "",
      "Who made it from a PERMDYN model, and may read and delete it");

  private static final Map<String, Attribute> BY_KEYWORD = new HashMap<>();

  static {
    for (Attribute attribute : values()) {
      BY_KEYWORD.put(attribute.name(), attribute);
    }
    BY_KEYWORD.put("TARGQ", TARGET);
  }

  private final AttributeScope scope;
  private final AttributeKind kind;
  private final String defaultValue;
  private final String description;

  Attribute(AttributeScope scope, AttributeKind kind, String defaultValue, String description) {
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

  public AttributeKind kind() {
    return kind;
  }

  /** Whether MQSC writes it as a bare keyword or its NO form. */
  public boolean isFlag() {
    return kind instanceof AttributeKind.Flag;
  }

  /** Whether the value must stay out of every display and log. */
  public boolean isSecret() {
    return kind instanceof AttributeKind.Secret;
  }

  public String defaultValue() {
    return defaultValue;
  }

  public String description() {
    return description;
  }

  private static AttributeKind text(int maxLength) {
    return new AttributeKind.Text(maxLength, anyText -> {});
  }

  private static AttributeKind queue() {
    return new AttributeKind.Name(QLOCAL);
  }

  private static AttributeKind range(int min, int max) {
    return new AttributeKind.Range(min, max, false);
  }

  private static AttributeKind from(int min) {
    return range(min, 999_999_999);
  }

  private static AttributeKind choice(String... choices) {
    return new AttributeKind.Choice(List.of(choices), Map.of());
  }

  private static AttributeKind passwordCheck() {
    return choice("NONE", "OPTIONAL", "REQUIRED", "REQDADM");
  }

  private static AttributeKind enabled() {
    return choice("ENABLED", "DISABLED");
  }

  private static AttributeKind enabledOrAsParent() {
    return new AttributeKind.Choice(List.of("ENABLED", "DISABLED"), Map.of("ASPARENT", "ENABLED"));
  }
}
