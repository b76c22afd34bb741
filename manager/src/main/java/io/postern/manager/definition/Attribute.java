package io.postern.manager.definition;

import static io.postern.manager.definition.AttributeKind.atLeast;
import static io.postern.manager.definition.AttributeKind.enabled;
import static io.postern.manager.definition.AttributeKind.flag;
import static io.postern.manager.definition.AttributeKind.queue;
import static io.postern.manager.definition.AttributeKind.range;
import static io.postern.manager.definition.AttributeKind.text;
import static io.postern.manager.definition.AttributeKind.yesOrNo;
import static io.postern.manager.definition.AttributeScope.ALL;
import static io.postern.manager.definition.AttributeScope.DESTINATIONS;
import static io.postern.manager.definition.AttributeScope.LOCAL;
import static io.postern.manager.definition.AttributeScope.LOGINS;
import static io.postern.manager.definition.AttributeScope.MANAGER;
import static io.postern.manager.definition.AttributeScope.MESSAGE_CHANNELS;
import static io.postern.manager.definition.AttributeScope.PROCESSES;
import static io.postern.manager.definition.AttributeScope.QUEUES;
import static io.postern.manager.definition.AttributeScope.RECEIVER;
import static io.postern.manager.definition.AttributeScope.SENDER;
import static io.postern.manager.definition.AttributeScope.SUBSCRIPTIONS;
import static io.postern.manager.definition.AttributeScope.TOPICS;
import static io.postern.manager.definition.AttributeScope.scope;
import static io.postern.manager.definition.ObjectType.CHANNEL;
import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;
import static io.postern.manager.definition.ObjectType.QMODEL;
import static io.postern.manager.definition.ObjectType.QREMOTE;
import static io.postern.manager.definition.ObjectType.TOPIC;
import static io.postern.manager.definition.ObjectType.USER;

import io.postern.manager.definition.AttributeKind.Choice;
import io.postern.manager.definition.AttributeKind.Name;
import io.postern.manager.definition.AttributeKind.Parsed;
import io.postern.manager.definition.AttributeKind.Range;
import io.postern.manager.definition.AttributeKind.Secret;
import io.postern.manager.definition.AttributeKind.Text;
import io.postern.manager.definition.Choices.ChannelType;
import io.postern.manager.definition.Choices.DeliveryOrder;
import io.postern.manager.definition.Choices.DirectoryTls;
import io.postern.manager.definition.Choices.GroupSearch;
import io.postern.manager.definition.Choices.ModelType;
import io.postern.manager.definition.Choices.PasswordCheck;
import io.postern.manager.definition.Choices.PutAuthority;
import io.postern.manager.definition.Choices.RedeliveryOrder;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.definition.Choices.TargetType;
import io.postern.manager.definition.Choices.TriggerType;
import io.postern.manager.definition.Choices.Usage;
import io.postern.manager.selector.Selector;
import io.postern.transport.net.CipherSpec;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one table of attributes, which drives MQSC, validation, storage, display and the console.
 *
 * <p>To add an attribute, add a row: its keyword, the objects that have it, its kind, its default
 * and its description. The code that acts on it calls {@link Definition#get}. Attributes are stored
 * by keyword, so rows may be moved but never renamed.
 *
 * @param <T> the type of its value
 */
public final class Attribute<T> {
  private static final Map<String, Attribute<?>> BY_KEYWORD = new LinkedHashMap<>();

  public static final Attribute<String> DESCR =
      row("DESCR", ALL, text(256), "").describe("What the object is for");

  // The queue manager
  public static final Attribute<String> DEADQ =
      row("DEADQ", MANAGER, queue(), "SYSTEM.DEAD.LETTER.QUEUE")
          .describe("Takes what cannot be delivered");
  public static final Attribute<String> DEFXMITQ =
      row("DEFXMITQ", MANAGER, queue(), "").describe("Transmission queue when no other applies");
  public static final Attribute<Integer> MAXUMSGS =
      row("MAXUMSGS", MANAGER, atLeast(1), "1000000").describe("Most messages in one transaction");
  public static final Attribute<Integer> TRIGINT =
      row("TRIGINT", MANAGER, atLeast(0), "999999999")
          .describe("Milliseconds until a trigger that started no program may fire again");
  public static final Attribute<Boolean> AUTODEFQ =
      row("AUTODEFQ", MANAGER, enabled(), "ENABLED").describe("Whether first use creates a queue");
  public static final Attribute<Integer> MAXHOPS =
      row("MAXHOPS", MANAGER, range(1, 255), "16")
          .describe("Most channels that a message may cross");
  public static final Attribute<Integer> MAXMSGL =
      row("MAXMSGL", scope(QMGR, QLOCAL, QMODEL, CHANNEL), range(0, 104_857_600), "104857600")
          .describe("Longest message, in bytes");

  // Queues
  public static final Attribute<Boolean> PUT =
      row("PUT", QUEUES, enabled(), "ENABLED").describe("Whether messages may be put");
  public static final Attribute<Boolean> GET =
      row("GET", scope(QLOCAL, QMODEL, QALIAS), enabled(), "ENABLED")
          .describe("Whether messages may be got");
  public static final Attribute<Boolean> DEFPSIST =
      row("DEFPSIST", DESTINATIONS, yesOrNo(), "YES")
          .describe("Persistence of messages whose sender leaves it to the queue");
  public static final Attribute<Integer> DEFPRTY =
      row("DEFPRTY", DESTINATIONS, range(0, 9), "4")
          .describe("Priority of messages whose sender leaves it to the queue");
  public static final Attribute<Integer> CAPEXPRY =
      row("CAPEXPRY", DESTINATIONS, new Range(1, 999_999_999, "NOLIMIT"), "NOLIMIT")
          .describe("Longest life of a new message, in tenths of a second");
  public static final Attribute<Integer> DUPWIN =
      row("DUPWIN", scope(QLOCAL, QMODEL, TOPIC), atLeast(1), "86400")
          .describe("Seconds for which a duplicate id is remembered");
  public static final Attribute<Integer> DUPMAX =
      row("DUPMAX", scope(QLOCAL, QMODEL, TOPIC), atLeast(1), "20000")
          .describe("Most duplicate ids that are remembered; the oldest go first");
  public static final Attribute<Integer> MAXDEPTH =
      row("MAXDEPTH", LOCAL, atLeast(0), "999999999")
          .describe("Most messages; the default is no limit");
  public static final Attribute<Usage> USAGE =
      row("USAGE", LOCAL, Choice.of(Usage.class), "NORMAL")
          .describe("XMITQ makes it a transmission queue");
  public static final Attribute<DeliveryOrder> MSGDLVSQ =
      row("MSGDLVSQ", LOCAL, Choice.of(DeliveryOrder.class), "PRIORITY")
          .describe("Order of delivery");
  public static final Attribute<Boolean> SHARE =
      row("SHARE", LOCAL, flag(), "YES").describe("Whether it may have several consumers");
  public static final Attribute<Boolean> DEFSOPT =
      row("DEFSOPT", LOCAL, Choice.either("SHARED", "EXCL"), "SHARED")
          .describe("EXCL allows one consumer, as NOSHARE does");
  public static final Attribute<Boolean> NPMCLASS =
      row("NPMCLASS", LOCAL, Choice.either("HIGH", "NORMAL"), "NORMAL")
          .describe("HIGH keeps non-persistent messages through a restart");
  public static final Attribute<String> STREAMQ =
      row("STREAMQ", LOCAL, queue(), "").describe("Takes a copy of each message");
  public static final Attribute<Boolean> STRMQOS =
      row("STRMQOS", LOCAL, Choice.either("MUSTDUP", "BESTEF"), "BESTEF")
          .describe("MUSTDUP refuses a message whose copy STREAMQ cannot take");
  public static final Attribute<Integer> BOTHRESH =
      row("BOTHRESH", LOCAL, atLeast(0), "12")
          .describe("Backouts after which a message is moved aside; 0 is never");
  public static final Attribute<String> BOQNAME =
      row("BOQNAME", LOCAL, queue(), "").describe("Takes messages that reach BOTHRESH");
  public static final Attribute<Integer> RDLVDLY =
      row("RDLVDLY", LOCAL, new Range(0, 999_999_999, "AUTO"), "AUTO")
          .describe(
              "First redelivery delay in milliseconds, which then doubles; AUTO is no delay three times, then 1000");
  public static final Attribute<Integer> RDLVMAX =
      row("RDLVMAX", LOCAL, atLeast(0), "60000")
          .describe("Longest redelivery delay, in milliseconds");
  public static final Attribute<RedeliveryOrder> RDLVSEQ =
      row("RDLVSEQ", LOCAL, Choice.of(RedeliveryOrder.class), "AUTO")
          .describe(
              "Whether delivery pauses during a redelivery delay; AUTO pauses with one delayed message for each consumer");
  public static final Attribute<Boolean> MSGTRACE =
      row("MSGTRACE", LOCAL, Choice.either("ON", "OFF"), "OFF")
          .describe("Whether DISPLAY MSGTRACE can show what happens to its messages");
  public static final Attribute<ModelType> DEFTYPE =
      row("DEFTYPE", scope(QMODEL), Choice.of(ModelType.class), "TEMPDYN")
          .describe("Whether queues made from it end with their connection (TEMPDYN) or stay");
  public static final Attribute<String> RNAME =
      row("RNAME", scope(QREMOTE), queue(), "")
          .describe("The queue's name on the other queue manager");
  public static final Attribute<String> RQMNAME =
      row("RQMNAME", scope(QREMOTE), new Name(QMGR), "").describe("The other queue manager's name");
  public static final Attribute<String> XMITQ =
      row("XMITQ", scope(QREMOTE, CHANNEL).only(ChannelType.SDR), queue(), "")
          .describe("The transmission queue");
  public static final Attribute<String> TARGET =
      row("TARGET", scope(QALIAS), queue(), "").describe("The object that the alias stands for");
  public static final Attribute<TargetType> TARGTYPE =
      row("TARGTYPE", scope(QALIAS), Choice.of(TargetType.class), "QUEUE")
          .describe("What TARGET names");

  // Triggering
  public static final Attribute<Boolean> TRIGGER =
      row("TRIGGER", LOCAL, flag(), "NO").describe("Whether messages start a program");
  public static final Attribute<TriggerType> TRIGTYPE =
      row("TRIGTYPE", LOCAL, Choice.of(TriggerType.class), "FIRST")
          .describe("When a trigger fires: for the first message, for every one, or at a depth");
  public static final Attribute<Integer> TRIGDPTH =
      row("TRIGDPTH", LOCAL, atLeast(1), "1").describe("The depth at which TRIGTYPE(DEPTH) fires");
  public static final Attribute<Integer> TRIGMPRI =
      row("TRIGMPRI", LOCAL, range(0, 9), "0")
          .describe("Lowest priority that counts for a trigger");
  public static final Attribute<String> TRIGDATA =
      row("TRIGDATA", LOCAL, text(64), "").describe("Text passed in the trigger message");
  public static final Attribute<String> TRIGSEL =
      row("TRIGSEL", LOCAL, new Text(10_240, Selector::parse), "")
          .describe("Selects the messages that count for a trigger");
  public static final Attribute<String> INITQ =
      row("INITQ", LOCAL, queue(), "")
          .describe("The initiation queue, which takes the trigger messages");
  public static final Attribute<String> PROCESS =
      row("PROCESS", LOCAL, new Name(ObjectType.PROCESS), "").describe("The process to start");
  public static final Attribute<String> APPLICID =
      row("APPLICID", PROCESSES, text(256), "").describe("The program or class to start");
  public static final Attribute<String> APPLTYPE =
      row("APPLTYPE", PROCESSES, Choices.applicationTypes(), "DEF").describe("What APPLICID names");
  public static final Attribute<String> USERDATA =
      row("USERDATA", PROCESSES, text(128), "").describe("Text passed to the program");
  public static final Attribute<String> ENVRDATA =
      row("ENVRDATA", PROCESSES, text(128), "").describe("Arguments for the program");

  // Topics and subscriptions
  public static final Attribute<String> TOPICSTR =
      row("TOPICSTR", scope(TOPIC, ObjectType.SUB), text(10_240), "").describe("The topic string");
  public static final Attribute<Boolean> PUB =
      row("PUB", TOPICS, enabled(), "ENABLED").describe("Whether programs may publish");
  public static final Attribute<Boolean> SUB =
      row("SUB", TOPICS, enabled(), "ENABLED").describe("Whether programs may subscribe");
  public static final Attribute<Boolean> DURSUB =
      row("DURSUB", TOPICS, yesOrNo(), "YES").describe("Whether durable subscriptions may be made");
  public static final Attribute<Boolean> WILDCARD =
      row("WILDCARD", TOPICS, Choice.either("PASSTHRU", "BLOCK"), "PASSTHRU")
          .describe("BLOCK hides it from wildcards that begin above it");
  public static final Attribute<String> TOPICOBJ =
      row("TOPICOBJ", SUBSCRIPTIONS, new Name(TOPIC), "")
          .describe("The topic whose string goes before TOPICSTR");
  public static final Attribute<String> SELECTOR =
      row("SELECTOR", SUBSCRIPTIONS, new Text(10_240, Selector::parse), "")
          .describe("Selects the publications");
  public static final Attribute<String> DEST =
      row("DEST", SUBSCRIPTIONS, queue(), "").describe("The queue that takes the publications");
  public static final Attribute<String> DESTQMGR =
      row("DESTQMGR", SUBSCRIPTIONS, new Name(QMGR), "")
          .describe("The queue manager that has DEST");
  public static final Attribute<String> DESTCORL =
      row("DESTCORL", SUBSCRIPTIONS, new Parsed<>(48, AttributeKind::correlationId), "")
          .describe(
              "The copies' correlation id, in hexadecimal; blank or zero keeps the publisher's");

  // Channels
  public static final Attribute<ChannelType> CHLTYPE =
      row("CHLTYPE", scope(CHANNEL), Choice.of(ChannelType.class), "")
          .describe("Sender, receiver or server connection");
  public static final Attribute<List<ConnectionName>> CONNAME =
      row(
              "CONNAME",
              scope(CHANNEL, ObjectType.AUTHINFO).only(ChannelType.SDR),
              new Parsed<>(1024, ConnectionName::parse),
              "")
          .describe("The partner's or directory's host(port), or several with commas between");
  public static final Attribute<Integer> BATCHSZ =
      row("BATCHSZ", MESSAGE_CHANNELS, range(1, 9999), "1000").describe("Most messages in a batch");
  public static final Attribute<Integer> BATCHLIM =
      row("BATCHLIM", SENDER, range(0, 999_999), "5000")
          .describe("Kilobytes that end a batch; 0 is no limit");
  public static final Attribute<Integer> HBINT =
      row("HBINT", scope(CHANNEL), range(0, 999_999), "10")
          .describe("Seconds between a sender's heartbeats; 0 or over 600 counts as 600");
  public static final Attribute<Integer> SHORTRTY =
      row("SHORTRTY", SENDER, atLeast(0), "999999999")
          .describe("Reconnection attempts before LONGTMR applies");
  public static final Attribute<Integer> SHORTTMR =
      row("SHORTTMR", SENDER, atLeast(0), "5")
          .describe("Most seconds between the attempts of SHORTRTY");
  public static final Attribute<Integer> LONGRTY =
      row("LONGRTY", SENDER, atLeast(0), "999999999")
          .describe("Attempts after those of SHORTRTY, before the channel stops");
  public static final Attribute<Integer> LONGTMR =
      row("LONGTMR", SENDER, atLeast(0), "60").describe("Seconds between the attempts of LONGRTY");
  public static final Attribute<Integer> MRRTY =
      row("MRRTY", RECEIVER, atLeast(0), "10")
          .describe("Retries of a put to a full or inhibited queue");
  public static final Attribute<Integer> MRTMR =
      row("MRTMR", RECEIVER, atLeast(0), "1000")
          .describe("Milliseconds between the retries of MRRTY");
  public static final Attribute<Boolean> USEDLQ =
      row("USEDLQ", MESSAGE_CHANNELS, yesOrNo(), "YES").describe("Whether it may dead-letter");
  public static final Attribute<Integer> MAXINST =
      row("MAXINST", scope(CHANNEL).only(ChannelType.SVRCONN), atLeast(0), "999999999")
          .describe("Most connections at once");
  public static final Attribute<Integer> MAXINSTC =
      row("MAXINSTC", scope(CHANNEL).only(ChannelType.SVRCONN), atLeast(0), "999999999")
          .describe("Most connections at once from one address");
  public static final Attribute<String> USERID =
      row("USERID", SENDER, new Name(USER), "")
          .describe("The user that it presents to its partner");
  public static final Attribute<String> PASSWORD =
      row("PASSWORD", scope(CHANNEL, USER).only(ChannelType.SDR), new Secret(1024), "")
          .describe("What a sender presents, or what a user's PWHASH is made from");

  // Users
  public static final Attribute<Role> ADMIN =
      row("ADMIN", scope(USER), Choice.of(Role.class, "NO", "READONLY", "YES"), "NO")
          .describe("Whether the user may run MQSC; READONLY may only look");
  public static final Attribute<String> PWHASH =
      row("PWHASH", scope(USER), new Secret(1024), "").describe("The hash of the user's password");
  public static final Attribute<Boolean> KEEPOLD =
      row("KEEPOLD", scope(USER), yesOrNo(), "NO")
          .describe("Whether the previous password still works");
  public static final Attribute<String> OLDHASH =
      row("OLDHASH", scope(USER), new Secret(1024), "")
          .describe("The hash of the previous password, which only KEEPOLD sets");
  public static final Attribute<List<String>> GROUPS =
      row("GROUPS", scope(USER), new Parsed<>(4096, AttributeKind::items), "")
          .describe("The user's groups, with commas between");

  // Security
  public static final Attribute<Boolean> CHCKAUTH =
      row("CHCKAUTH", MANAGER, enabled(), "DISABLED")
          .describe("Whether authority is enforced; the first SET AUTHREC enables it");
  public static final Attribute<Boolean> CHLAUTH =
      row("CHLAUTH", MANAGER, enabled(), "ENABLED")
          .describe("Whether the rules of SET CHLAUTH apply");
  public static final Attribute<String> CONNAUTH =
      row("CONNAUTH", MANAGER, new Name(ObjectType.AUTHINFO), "SYSTEM.DEFAULT.AUTHINFO.IDPWOS")
          .describe("The AUTHINFO that applies to logins");
  public static final Attribute<Boolean> PLAINTXT =
      row(
              "PLAINTXT",
              scope(QMGR, CHANNEL, ObjectType.AUTHINFO).only(ChannelType.SDR),
              yesOrNo(),
              "NO")
          .describe("Whether a TLS port takes plain TCP too, or a password may be sent in clear");
  public static final Attribute<String> MCAUSER =
      row("MCAUSER", scope(CHANNEL), new Name(USER), "")
          .describe("The user whose authority its callers have");
  public static final Attribute<PutAuthority> PUTAUT =
      row("PUTAUT", RECEIVER, Choice.of(PutAuthority.class), "DEF")
          .describe("CTX checks each message's user as well");
  public static final Attribute<String> SSLCIPH =
      row("SSLCIPH", scope(CHANNEL), new Text(64, CipherSpec::parse), "")
          .describe("The TLS version or cipher suite that it requires, such as ANY_TLS13");
  public static final Attribute<Boolean> SSLCAUTH =
      row("SSLCAUTH", scope(CHANNEL), Choice.either("REQUIRED", "OPTIONAL"), "REQUIRED")
          .describe("With SSLCIPH, whether a caller needs a certificate");
  public static final Attribute<NamePattern> SSLPEER =
      row("SSLPEER", scope(CHANNEL), new Parsed<>(1024, NamePattern::parse), "")
          .describe("A pattern that the subject of the peer's certificate must match");
  public static final Attribute<Boolean> CHCKHOST =
      row("CHCKHOST", SENDER, yesOrNo(), "YES")
          .describe("Whether the partner's certificate must name its host");
  public static final Attribute<String> AUTHTYPE =
      row("AUTHTYPE", LOGINS, Choice.of("IDPWOS", "IDPWLDAP"), "IDPWOS")
          .describe("IDPWOS checks defined users, and IDPWLDAP an LDAP directory too");
  public static final Attribute<PasswordCheck> CHCKCLNT =
      row("CHCKCLNT", LOGINS, Choice.of(PasswordCheck.class), "OPTIONAL")
          .describe("Whether a client with a mapped certificate needs a password too");
  public static final Attribute<PasswordCheck> CHCKLOCL =
      row("CHCKLOCL", LOGINS, Choice.of(PasswordCheck.class), "OPTIONAL")
          .describe("As CHCKCLNT, for clients in the queue manager's JVM");
  public static final Attribute<Boolean> ADOPTCTX =
      row("ADOPTCTX", LOGINS, yesOrNo(), "YES")
          .describe("Whether a user who gave a password overrides the channel's MCAUSER");
  public static final Attribute<Integer> FAILDLAY =
      row("FAILDLAY", LOGINS, range(0, 60), "0")
          .describe("Seconds before a failed login is answered");
  public static final Attribute<DirectoryTls> SECCOMM =
      row("SECCOMM", LOGINS, Choice.of(DirectoryTls.class), "NO")
          .describe("Whether LDAP uses TLS; ANON presents no client certificate");
  public static final Attribute<String> LDAPUSER =
      row("LDAPUSER", LOGINS, text(1024), "")
          .describe("The LDAP user that searches the directory; blank is anonymous");
  public static final Attribute<String> LDAPPWD =
      row("LDAPPWD", LOGINS, new Secret(1024), "").describe("The password of LDAPUSER");
  public static final Attribute<String> BASEDNU =
      row("BASEDNU", LOGINS, DirectoryRules.DN, "").describe("The base DN of users");
  public static final Attribute<String> CLASSUSR =
      row("CLASSUSR", LOGINS, DirectoryRules.FIELD, "")
          .describe("The object class of users; blank is inetOrgPerson");
  public static final Attribute<String> SHORTUSR =
      row("SHORTUSR", LOGINS, DirectoryRules.FIELD, "")
          .describe("The LDAP attribute with a user's name in Postern");
  public static final Attribute<String> USRFIELD =
      row("USRFIELD", LOGINS, DirectoryRules.FIELD, "")
          .describe("The LDAP attribute with a user's login name; blank is SHORTUSR");
  public static final Attribute<GroupSearch> AUTHORMD =
      row("AUTHORMD", LOGINS, Choice.of(GroupSearch.class), "OS")
          .describe("How a user's groups are found");
  public static final Attribute<String> BASEDNG =
      row("BASEDNG", LOGINS, DirectoryRules.DN, "").describe("The base DN of groups");
  public static final Attribute<String> CLASSGRP =
      row("CLASSGRP", LOGINS, DirectoryRules.FIELD, "")
          .describe("The object class of groups; blank is groupOfNames");
  public static final Attribute<String> GRPFIELD =
      row("GRPFIELD", LOGINS, DirectoryRules.FIELD, "")
          .describe("The LDAP attribute with a group's short name");
  public static final Attribute<String> FINDGRP =
      row("FINDGRP", LOGINS, DirectoryRules.FIELD, "")
          .describe("The LDAP attribute that lists a group's members, or a user's groups");
  public static final Attribute<Boolean> NESTGRP =
      row("NESTGRP", LOGINS, yesOrNo(), "NO").describe("Whether groups of groups count");
  public static final Attribute<String> ADMINGRP =
      row("ADMINGRP", LOGINS, text(1024), "").describe("The group whose members have ADMIN(YES)");
  public static final Attribute<String> READGRP =
      row("READGRP", LOGINS, text(1024), "")
          .describe("The group whose members have ADMIN(READONLY)");
  public static final Attribute<String> CREATOR =
      row("CREATOR", scope(QLOCAL), new Name(USER), "")
          .describe("The user who made it from a PERMDYN model, and may read and delete it");

  /** The order of the table, in which attributes are stored and displayed. */
  public static final Comparator<Attribute<?>> ORDER = Comparator.comparingInt(row -> row.index);

  private final int index = BY_KEYWORD.size();
  private final String name;
  private final AttributeScope scope;
  private final AttributeKind<T> kind;
  private final String defaultText;
  private final @Nullable T defaultValue;
  private String description = "";

  private Attribute(String name, AttributeScope scope, AttributeKind<T> kind, String defaultText) {
    this.name = name;
    this.scope = scope;
    this.kind = kind;
    this.defaultText = defaultText;
    defaultValue = kind instanceof Choice && defaultText.isEmpty() ? null : kind.read(defaultText);
  }

  private static <T> Attribute<T> row(
      String name, AttributeScope scope, AttributeKind<T> kind, String defaultText) {
    return new Attribute<>(name, scope, kind, defaultText);
  }

  /** Ends a row, and enters it in the table. */
  private Attribute<T> describe(String text) {
    description = text;
    BY_KEYWORD.put(name, this);
    return this;
  }

  public static List<Attribute<?>> all() {
    return List.copyOf(BY_KEYWORD.values());
  }

  /** The attribute with this upper-case keyword or synonym, if there is one. */
  public static @Nullable Attribute<?> named(String keyword) {
    return keyword.equals("TARGQ") ? TARGET : BY_KEYWORD.get(keyword);
  }

  /** The flag that this upper-case keyword turns off, as NOSHARE does SHARE, if there is one. */
  public static @Nullable Attribute<?> negatedBy(String keyword) {
    Attribute<?> attribute = keyword.startsWith("NO") ? named(keyword.substring(2)) : null;
    return attribute != null && attribute.isFlag() ? attribute : null;
  }

  /** Whether objects of this type have the attribute; for channels, whether any type has. */
  public boolean belongsTo(ObjectType type) {
    return scope.types().contains(type);
  }

  public boolean belongsToChannel(ChannelType type) {
    return belongsTo(CHANNEL) && scope.channelTypes().contains(type);
  }

  public String name() {
    return name;
  }

  public AttributeKind<T> kind() {
    return kind;
  }

  /** Whether MQSC writes it as a bare keyword or its NO form. */
  public boolean isFlag() {
    return kind instanceof Choice<T> choice && choice.isFlag();
  }

  /** Whether a topic may give it as ASPARENT, which is then its default too. */
  public boolean isInherited() {
    return belongsTo(TOPIC) && this != DESCR && this != TOPICSTR && this != WILDCARD;
  }

  /** Whether the value must stay out of every display and log. */
  public boolean isSecret() {
    return kind instanceof Secret;
  }

  public String defaultText() {
    return defaultText;
  }

  /** CHLTYPE alone has none, and every channel that is defined has it set. */
  public T defaultValue() {
    return Objects.requireNonNull(defaultValue, name);
  }

  public String description() {
    return description;
  }

  @Override
  public String toString() {
    return name;
  }
}
