package io.postern.manager.definition;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The keywords of IBM MQ that Postern does not act on. Most only tune something that does not exist
 * here. The rest ask for protection, and to ignore those would leave an administrator believing in
 * a guard that is not there. All keywords are in upper case and unabbreviated.
 */
public final class ForeignKeywords {

  /** What to do about a keyword that Postern does not act on. */
  public enum Verdict {
    /** Warn, and carry on without it. */
    HARMLESS,
    /** Refuse the command. */
    SECURITY,
    /** Mistyped, or too important to skip: refuse the command. */
    UNKNOWN
  }

  private static final Set<String> SECURITY_OBJECTS = words("AUTHSERV ENTAUTH POLICY");

  private static final Set<String> HARMLESS_OBJECTS =
      words(
          """
          ARCHIVE BUFFPOOL CFSTRUCT CHINIT CLUSQMGR CLUSTER CMDSERV COMMINFO LISTENER LOG LSSTATUS
          NAMELIST PSID SERVICE STGCLASS SVSTATUS TRACE
          """);

  private static final Set<String> SECURITY_ATTRIBUTES =
      words(
          """
          AUTHENMD CERTLABL CERTQSGL CERTVPOL CHADEXIT CLWLEXIT INITKEY KEYRPWD MREXIT MSGEXIT
          RCVEXIT SCYEXIT SENDEXIT SPLPROT SSLCRLNL SSLCRYP SSLFIPS SSLKEYR SSLRKEYC SUITEB
          """);

  /** The values of security attributes that, like a blank, request no protection. */
  private static final Set<String> NO_PROTECTION =
      words("AUTHENMD(OS) CERTVPOL(ANY) SPLPROT(PASSTHRU) SSLFIPS(NO) SSLRKEYC(0) SUITEB(NONE)");

  private static final Set<String> OF_ANY_OBJECT = words("ALTDATE ALTTIME CMDSCOPE CUSTOM QSGDISP");

  private static final Set<String> OF_QUEUE_MANAGER =
      words(
          """
          ACCTCONO ACCTINT ACCTMQI ACCTQ ACTCHL ACTIVREC ACTVCONO ACTVTRC ADOPTCHK ADOPTMCA AUTHEVSC
          AUTHOREV BRIDGEEV CCSID CFCONLOS CHAD CHADEV CHIADAPS CHIDISPS CHISERVP CHLEV CLWLDATA
          CLWLLEN CLWLMRUC CLWLUSEQ CMDEV CONFIGEV DEFCLXQ DNSGROUP DNSWLM EXPRYINT FORCE GROUPUR
          IGQ IMGINTVL IMGLOGLN IMGRCOVO IMGRCOVQ IMGSCHED INHIBTEV IPADDRV LOCALEV LOGGEREV LSTRTMR
          LUGROUP LUNAME MARKINT MAXCHL MAXHANDS MAXPROPL MONACLS MONCHL MONQ OPORTMAX OPORTMIN
          OTELPCTL OTELTRAC PARENT PERFMEV PSCLUS PSMODE PSNPMSG PSNPRES PSRTYCNT PSSYNCPT RCVTIME
          RCVTMIN RCVTTYPE REMOTEEV REPOS REPOSNL REVDNS ROUTEREC SCHINIT SCMDSERV SQQMNAME SSLEV
          SSLTASKS STATACLS STATCHL STATINT STATMQI STATQ STRSTPEV TCPCHL TCPKEEP TCPNAME TCPSTACK
          TRAXSTR TRAXTBL TREELIFE
          """);

  private static final Set<String> OF_QUEUES =
      words(
          """
          ACCTQ CFSTRUCT CLCHNAME CLUSNL CLUSTER CLWLPRTY CLWLRANK CLWLUSEQ DEFBIND DEFPRESP
          DEFREADA DISTL FORCE HARDENBO IMGRCOVQ INDXTYPE MAXFSIZE MONQ NOHARDENBO
          OTELPCTL OTELTRAC PROPCTL QDEPTHHI QDEPTHLO QDPHIEV QDPLOEV QDPMAXEV QSVCIEV QSVCINT
          RETINTVL SCOPE STATQ STGCLASS
          """);

  private static final Set<String> OF_TOPICS =
      words(
          """
          CLROUTE CLUSTER COMMINFO DEFPRESP MCAST MDURMDL MNDURMDL
          NPMSGDLV OTELPCTL OTELTRAC PMSGDLV PROXYSUB PUBSCOPE SUBSCOPE TYPE USEDLQ
          """);

  private static final Set<String> OF_SUBSCRIPTIONS =
      words(
          """
          DESTCLAS EXPIRY PSPROP PUBACCT PUBAPPID PUBPRTY REQONLY SUBLEVEL SUBSCOPE SUBUSER USERDATA
          VARUSER WSCHEMA
          """);

  /** The options of a SUB of which Postern has one value, and what to do instead of another. */
  private static final Map<String, OnlyValue> ONLY_VALUES =
      Map.of(
          "DESTCLAS", new OnlyValue("PROVIDED", "Define a queue, and name it in DEST"),
          "EXPIRY", new OnlyValue("UNLIMITED", "End the subscription with DELETE SUB"),
          "PUBPRTY", new OnlyValue("ASPUB", "To disregard priority, give DEST MSGDLVSQ(FIFO)"),
          "REQONLY", new OnlyValue("NO", "No publication is retained, so there is none to request"),
          "SUBLEVEL", new OnlyValue("1", "To intercept, publish again on a second topic"),
          "WSCHEMA", new OnlyValue("TOPIC", "Write the wildcards as + and #"));

  private record OnlyValue(String value, String alternative) {}

  /** The exits' data do nothing without the exits, which are refused. */
  private static final Set<String> OF_CHANNELS =
      words(
          """
          AFFINITY BATCHHB BATCHINT CLNTWGHT CLUSNL CLUSTER CLWLPRTY CLWLRANK CLWLWGHT COMPHDR COMPMSG
          CONVERT DEFCDISP DEFRECON DISCINT KAINT LOCLADDR MCANAME MCATYPE MODENAME MONCHL
          MRDATA MSGDATA NETPRTY NPMSPEED PROPCTL QMNAME RCVDATA SCYDATA SENDDATA SEQWRAP SHARECNV
          STATCHL TPNAME TRPTYPE
          """);

  private static final Set<String> ONLY_DISPLAYED =
      words(
          """
          ADVCAP AMQPCAP APPLDESC BATCHES BUFSRCVD BUFSSENT BYTSRCVD BYTSSENT CHSTADA CHSTATI
          CLUSDATE CLUSQT CLUSTIME CMDLEVEL COMMANDQ CONNTAG CRDATE CRTIME CURFSIZE CURLUWID
          CURMAXFS CURSEQNO CURSHCNV JOBNAME LGETDATE LGETTIME LONGRTS LPUTDATE LPUTTIME LSTLUWID
          LSTMSGDA LSTMSGTI MAXPRTY MAXSHCNV MCASTAT MEDIALOG MONITOR MSGAGE OPPROCS PID PLATFORM
          QMID QTIME RAPPLTAG RESETSEQ RPRODUCT RVERSION SAVED SECPROT SHORTRTS SPLCAP STOPREQ SUBID
          SUBSTATE SYNCPT TID VERSION XRCAP
          """);

  private static final Set<String> CHANNEL_TYPES = words("AMQP CLNTCONN CLUSRCVR CLUSSDR MQTT");

  private ForeignKeywords() {}

  /** Whether a channel of this CHLTYPE can be left out with a warning. */
  public static boolean isChannelType(String keyword) {
    return CHANNEL_TYPES.contains(keyword);
  }

  /** Whether some DISPLAY in IBM MQ takes the keyword. */
  public static boolean isAttribute(String keyword) {
    return ONLY_DISPLAYED.contains(keyword)
        || Arrays.stream(ObjectType.values())
            .anyMatch(type -> ofAttribute(type, keyword, "") == Verdict.HARMLESS);
  }

  /** Judges a command by its object keyword, such as LISTENER or POLICY. */
  public static Verdict ofObject(String keyword) {
    if (SECURITY_OBJECTS.contains(keyword)) {
      return Verdict.SECURITY;
    }
    return HARMLESS_OBJECTS.contains(keyword) ? Verdict.HARMLESS : Verdict.UNKNOWN;
  }

  /** Judges a parameter that is not an {@link Attribute} of the type. No value counts as blank. */
  public static Verdict ofAttribute(ObjectType type, String keyword, String value) {
    if (SECURITY_ATTRIBUTES.contains(keyword)) {
      String given = keyword + "(" + value.strip().toUpperCase(Locale.ROOT) + ")";
      return value.isBlank() || NO_PROTECTION.contains(given) ? Verdict.HARMLESS : Verdict.SECURITY;
    }
    Set<String> harmless =
        switch (type) {
          case QMGR -> OF_QUEUE_MANAGER;
          case QLOCAL, QREMOTE, QALIAS, QMODEL -> OF_QUEUES;
          case TOPIC -> OF_TOPICS;
          case SUB -> OF_SUBSCRIPTIONS;
          case CHANNEL -> OF_CHANNELS;
          case PROCESS, USER, AUTHINFO -> Set.of();
        };
    return harmless.contains(keyword) || OF_ANY_OBJECT.contains(keyword)
        ? Verdict.HARMLESS
        : Verdict.UNKNOWN;
  }

  /**
   * Whether a parameter only states what Postern always does.
   *
   * @throws IllegalArgumentException with the alternative, if it asks for something else
   */
  public static boolean checkAlwaysTrue(ObjectType type, String keyword, String value) {
    OnlyValue only = type == ObjectType.SUB ? ONLY_VALUES.get(keyword) : null;
    if (only != null && !only.value().equalsIgnoreCase(value.strip())) {
      throw new IllegalArgumentException(
          "Postern has only %s(%s). %s".formatted(keyword, only.value(), only.alternative()));
    }
    return only != null;
  }

  private static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+", -1));
  }
}
