package io.postern.manager.definition;

import static io.postern.manager.definition.ObjectType.AUTHINFO;
import static io.postern.manager.definition.ObjectType.CHANNEL;
import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;
import static io.postern.manager.definition.ObjectType.QMODEL;
import static io.postern.manager.definition.ObjectType.QREMOTE;
import static io.postern.manager.definition.ObjectType.SUB;
import static io.postern.manager.definition.ObjectType.TOPIC;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The attributes of IBM MQ that Postern does not store, judged value by value. All keywords are in
 * upper case and unabbreviated.
 */
public final class ForeignKeywords {
  /** Why a cluster's object or attribute is left out, and what to do instead. */
  public static final String NO_CLUSTERS =
      "Postern has no clusters, so queue managers will not find each other's queues or topics, nor"
          + " share work. Join them with SDR and RCVR channels, and name far queues with QREMOTE";

  /** Why a check for revoked certificates is refused, and what to do instead. */
  public static final String NO_REVOCATION =
      "Postern does not enforce revocation. Block a certificate with SET CHLAUTH TYPE(SSLPEERMAP)"
          + " USERSRC(NOACCESS)";

  /** Why a request for IBM MQ's own messages is left out, and what to do instead. */
  public static final String NO_EVENTS =
      "Postern writes no event, accounting, statistics or trace messages. Use its metrics, its log"
          + " and MSGTRACE(ON)";

  /** What to do about a parameter. */
  public enum Outcome {
    /** It is true already, or only tunes something that Postern lacks. */
    PASS,
    /** It asks for a cluster or for monitoring. The object works without, but say what will not. */
    WARN,
    /** It would change what becomes of messages, or who may reach them. */
    REFUSE,
    /** It says where the keys are: refuse it, unless a key store has taken its place. */
    NEEDS_KEY_STORE,
    /** IBM MQ has no such attribute either. */
    UNKNOWN
  }

  /** An outcome, and where there is something to say the cause and the alternative. */
  public record Verdict(Outcome outcome, String advice) {}

  /** A blank value always passes, as do those that match {@code passing}. */
  private record Rule(
      Set<ObjectType> types, Set<String> keywords, Pattern passing, Verdict otherwise) {}

  private static final Verdict PASS = new Verdict(Outcome.PASS, "");
  private static final String BLANK = "";

  private static final Set<ObjectType> ANY = Set.of(ObjectType.values());
  private static final Set<ObjectType> QUEUES = Set.of(QLOCAL, QREMOTE, QALIAS, QMODEL);

  private static final String NO_EXITS =
      "Postern runs no exits. Guard channels with SSLCIPH and SET CHLAUTH, and change messages in a"
          + " program";
  private static final String KEY_STORE =
      "Postern takes its key and certificates from --key-store and --trust-store. Start with those";
  private static final String FULL_SUBSCRIPTION =
      "A full durable subscription always has the publication refused, and another is given up, as"
          + " with ALLDUR and USEDLQ(NO). Remove this, and bound backlogs with CAPEXPRY";

  // What IBM MQ makes up for a new queue manager, whether or not it has keys.
  private static final String DEFAULT_LABEL = "IBMWEBSPHEREMQ.*";
  private static final String DEFAULT_KEY_FILE = ".*[/\\\\](SSL|TLS)[/\\\\]KEY";

  /** What every dump gives the base topic. Postern is stricter, and drops no publication. */
  private static final Set<String> OF_BASE_TOPIC = words("NPMSGDLV(ALLAVAIL) USEDLQ(YES)");

  private static final List<Rule> RULES = new ArrayList<>();

  // Any object
  static {
    pass(ANY, "ALTDATE ALTTIME CRDATE CRTIME");
    refuse(ANY, "CMDSCOPE", BLANK, "Run the command on each queue manager, with postern mqsc");
    refuse(ANY, "CUSTOM", BLANK, "Only CAPEXPRY is read from it. Remove the rest");
    refuse(
        ANY,
        "QSGDISP",
        "QMGR|COPY|GROUP|PRIVATE",
        "Postern has no shared queues. To outlive a machine, start replicas with --replicas");
    warn(ANY, "CLUSTER CLUSNL CLCHNAME REPOS REPOSNL", BLANK, NO_CLUSTERS);
    warn(ANY, "ACCTQ OTELTRAC STATCHL STATQ", "OFF|NONE|QMGR", NO_EVENTS);
  }

  // The queue manager
  static {
    Set<ObjectType> manager = Set.of(QMGR);
    pass(
        manager,
        """
        ACCTCONO ACCTINT ACTCHL ACTIVREC ACTVCONO ADOPTCHK ADOPTMCA AUTHEVSC CCSID CFCONLOS CHIADAPS
        CHIDISPS CHISERVP CLWLDATA CLWLLEN CLWLMRUC CLWLUSEQ DEFCLXQ DNSGROUP DNSWLM EXPRYINT FORCE
        GROUPUR IGQ IGQAUT IGQUSER IMGINTVL IMGLOGLN IMGRCOVO IMGRCOVQ IMGSCHED IPADDRV LSTRTMR
        LU62ARM LU62CHL LUGROUP LUNAME MARKINT MAXCHL MAXHANDS MONACLS MONCHL MONQ OTELPCTL PSCLUS
        PSNPMSG PSNPRES PSRTYCNT PSSYNCPT RCVTIME RCVTMIN RCVTTYPE REVDNS ROUTEREC SCHINIT SCMDSERV
        SCYCASE SQQMNAME SSLTASKS STATACLS STATINT STRSTPEV TCPCHL TCPKEEP TCPNAME TCPSTACK TRAXSTR
        TRAXTBL TREELIFE
        """);
    warn(
        manager,
        """
        ACCTMQI ACTVTRC AUTHOREV BRIDGEEV CHADEV CHLEV CMDEV CONFIGEV INHIBTEV LOCALEV LOGGEREV
        PERFMEV REMOTEEV SSLEV STATMQI
        """,
        "OFF|DISABLED",
        NO_EVENTS);
    refuse(manager, "CHAD", "DISABLED", "No channel defines itself. Use DEFINE CHANNEL for each");
    refuse(manager, "MAXPROPL", "NOLIMIT|104857600", "Limit the whole message with MAXMSGL");
    refuse(manager, "OPORTMIN OPORTMAX", "0", "The operating system picks the port. Remove this");
    refuse(
        manager,
        "PARENT",
        BLANK,
        "Postern has no hierarchies. Pass publications on with DEFINE SUB and its DESTQMGR");
    refuse(
        manager,
        "PSMODE",
        "ENABLED|COMPAT",
        "Use ALTER TOPIC(SYSTEM.BASE.TOPIC) PUB(DISABLED) SUB(DISABLED)");
  }

  // Security
  static {
    Set<ObjectType> manager = Set.of(QMGR);
    Verdict keys = new Verdict(Outcome.NEEDS_KEY_STORE, KEY_STORE);
    add(manager, "CERTLABL", DEFAULT_LABEL, keys);
    add(manager, "SSLKEYR", DEFAULT_KEY_FILE, keys);
    add(manager, "CERTQSGL INITKEY KEYRPWD", BLANK, keys);
    refuse(manager, "SSLCRYP", BLANK, "Postern uses no key hardware. Put the key in --key-store");
    refuse(Set.of(CHANNEL), "CERTLABL", DEFAULT_LABEL, "All channels use the key in --key-store");
    refuse(manager, "CHADEXIT CLWLEXIT", BLANK, NO_EXITS);
    refuse(
        manager,
        "CERTVPOL",
        "ANY|RFC5280",
        "Certificates are always checked. Put their issuers in --trust-store");
    refuse(manager, "SSLCRLNL", BLANK, NO_REVOCATION);
    refuse(
        manager,
        "SSLFIPS SUITEB",
        "NO|NONE",
        "Postern does not enforce it. Name a cipher suite in each channel's SSLCIPH");
    refuse(manager, "SSLRKEYC", "0", "Use SSLCIPH(ANY_TLS13), with which the JVM renews keys");
    refuse(
        Set.of(AUTHINFO),
        "AUTHENMD",
        "OS",
        "Postern does not use PAM. Users come from DEFINE USER, or from AUTHTYPE(IDPWLDAP)");
  }

  // Queues. Their events need the queue manager's PERFMEV, which has the warning.
  static {
    pass(
        QUEUES,
        """
        CFSTRUCT CLWLPRTY CLWLRANK CLWLUSEQ DEFBIND DEFPRESP DEFREADA DISTL FORCE HARDENBO IMGRCOVQ
        INDXTYPE MONQ NOHARDENBO OTELPCTL QDEPTHHI QDEPTHLO QDPHIEV QDPLOEV QDPMAXEV QSVCIEV QSVCINT
        RETINTVL STGCLASS
        """);
    refuse(QUEUES, "MAXFSIZE", "DEFAULT", "Limit the queue with MAXDEPTH and MAXMSGL");
    refuse(QUEUES, "SCOPE", "QMGR", "Name the queue with a QREMOTE on each other queue manager");
    refuse(
        Set.of(QLOCAL, QALIAS, QMODEL, CHANNEL),
        "PROPCTL",
        "COMPAT|ALL|FORCE|V6COMPAT",
        "A message always keeps its properties. Have its sender leave them out");
  }

  // Topics
  static {
    Set<ObjectType> topics = Set.of(TOPIC);
    pass(topics, "CLROUTE COMMINFO DEFPRESP OTELPCTL PROXYSUB PUBSCOPE SUBSCOPE TYPE");
    refuse(topics, "PMSGDLV NPMSGDLV", "ASPARENT|ALLDUR", FULL_SUBSCRIPTION);
    refuse(topics, "USEDLQ", "ASPARENT|NO", FULL_SUBSCRIPTION);
    refuse(
        topics, "MCAST", "ASPARENT|DISABLED|ENABLED", "Subscribers connect over TCP. Remove this");
    refuse(topics, "MDURMDL", Definition.DURABLE_MODEL, oneModel(Definition.DURABLE_MODEL));
    refuse(
        topics, "MNDURMDL", Definition.NON_DURABLE_MODEL, oneModel(Definition.NON_DURABLE_MODEL));
  }

  // Subscriptions
  static {
    Set<ObjectType> subs = Set.of(SUB);
    pass(subs, "PSPROP PUBACCT SUBSCOPE SUBUSER VARUSER");
    refuse(subs, "DESTCLAS", "PROVIDED|MANAGED", "Write PROVIDED or MANAGED");
    refuse(subs, "EXPIRY", "UNLIMITED", "End the subscription with DELETE SUB");
    refuse(subs, "PUBPRTY", "ASPUB", "To disregard priority, give DEST MSGDLVSQ(FIFO)");
    refuse(subs, "REQONLY", "NO", "No publication is retained, so there is none to request");
    refuse(subs, "SUBLEVEL", "1", "To intercept, publish again on a second topic");
    refuse(subs, "WSCHEMA", "TOPIC", "Write the wildcards as + and #");
    refuse(subs, "PUBAPPID USERDATA", BLANK, "Mark its copies with DESTCORL, or use another DEST");
  }

  // Channels. The exits' data do nothing without the exits.
  static {
    Set<ObjectType> channels = Set.of(CHANNEL);
    pass(
        channels,
        """
        AFFINITY BATCHHB BATCHINT CLNTWGHT CLWLPRTY CLWLRANK CLWLWGHT COMPHDR COMPMSG CONVERT
        DEFCDISP DEFRECON DISCINT KAINT MCANAME MCATYPE MODENAME MONCHL MRDATA MSGDATA NETPRTY
        NPMSPEED QMNAME RCVDATA SCYDATA SENDDATA SEQWRAP SHARECNV TPNAME
        """);
    refuse(channels, "MREXIT MSGEXIT RCVEXIT SCYEXIT SENDEXIT", BLANK, NO_EXITS);
    refuse(channels, "TRPTYPE", "TCP", "Use TRPTYPE(TCP)");
    refuse(
        channels,
        "LOCLADDR",
        BLANK,
        "The operating system picks the address. Remove this, and give it a route to the partner");
    refuse(
        channels,
        "SPLPROT",
        "PASSTHRU",
        "Postern does not sign or encrypt messages. Protect the channel with SSLCIPH");
  }

  /** Keywords that only DISPLAY takes. */
  private static final Set<String> ONLY_DISPLAYED =
      words(
          """
          ADVCAP AMQPCAP APPLDESC ARCHLOG ASTATE BATCHES BUFSRCVD BUFSSENT BYTSRCVD BYTSSENT CHINIT
          CHSTADA CHSTATI CLUSDATE CLUSINFO CLUSQMGR CLUSQT CLUSTIME CMDLEVEL CMDSERV COMMANDQ
          COMPRATE COMPTIME CONNOPTS CONNS CONNTAG CPILEVEL CURFSIZE CURLUWID CURMAXFS CURRLOG
          CURSEQNO CURSHCNV DATPATH DEFTYPE DISTYPE EVENT EXITTIME EXTCONN EXTURID HOSTNAME HSTATE
          INQUIRE INSTDESC INSTNAME INSTPATH JOBNAME LDAPCONN LGETDATE LGETTIME LOG LOGINUSE LOGPATH
          LOGUTIL LONGRTS LPUTDATE LPUTTIME LSTLUWID LSTMSGDA LSTMSGTI MAXPRTY MAXSHCNV MCASTAT
          MEDIALOG MONITOR MSGAGE NETTIME OBJTYPE OPPROCS PID PLATFORM PUBSUB QMID QMURID QSGNAME
          QTIME QTYPE RAPPLTAG READA RECLOG RESETSEQ RPRODUCT RVERSION SAVED SECPROT SELTYPE SET
          SHORT SHORTRTS SPLCAP SSLCERTI SSLCERTU SSLKEYDA SSLKEYTI SSLRKEYS STANDBY STARTDA STARTTI
          STOPREQ SUBID SUBNAME SUBSTATE SUBTYPE SUMMARY SYNCPT SYSTEM TID UOWLOG UOWLOGDA UOWLOGTI
          UOWSTATE UOWSTDA UOWSTTI URTYPE XBATCHSZ XQMSGSA XQTIME XRCAP
          """);

  private ForeignKeywords() {}

  /** Whether some DISPLAY in IBM MQ takes the keyword. */
  public static boolean isAttribute(String keyword) {
    return ONLY_DISPLAYED.contains(keyword)
        || RULES.stream().anyMatch(rule -> rule.keywords().contains(keyword));
  }

  /** Judges a parameter that is not an {@link Attribute} of the object's type. */
  public static Verdict judge(ObjectType type, String name, String keyword, String value) {
    // A list of blanks is blank.
    String given = value.replace(',', ' ').strip().toUpperCase(Locale.ROOT);
    if (name.equals(Definition.BASE_TOPIC) && OF_BASE_TOPIC.contains(keyword + "(" + given + ")")) {
      return PASS;
    }
    for (Rule rule : RULES) {
      if (rule.types().contains(type) && rule.keywords().contains(keyword)) {
        return given.isEmpty() || rule.passing().matcher(given).matches() ? PASS : rule.otherwise();
      }
    }
    return new Verdict(Outcome.UNKNOWN, "");
  }

  private static void pass(Set<ObjectType> types, String keywords) {
    add(types, keywords, BLANK, PASS);
  }

  private static void warn(Set<ObjectType> types, String keywords, String unless, String advice) {
    add(types, keywords, unless, new Verdict(Outcome.WARN, advice));
  }

  private static void refuse(Set<ObjectType> types, String keywords, String unless, String advice) {
    add(types, keywords, unless, new Verdict(Outcome.REFUSE, advice));
  }

  private static void add(Set<ObjectType> types, String keywords, String unless, Verdict verdict) {
    RULES.add(new Rule(types, words(keywords), Pattern.compile(unless), verdict));
  }

  private static String oneModel(String model) {
    return "All topics share one model. Alter QMODEL(%s), or use DEFINE SUB".formatted(model);
  }

  private static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+", -1));
  }
}
