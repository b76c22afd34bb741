package io.postern.manager.admin;

import static io.postern.manager.definition.ForeignKeywords.NO_CLUSTERS;

import io.postern.manager.mqsc.Verb;
import java.util.Map;
import java.util.Set;

/**
 * The commands of IBM MQ that Postern has no handler for. Each is skipped, skipped with a warning
 * that says what will not work, or refused with the alternative. Owned by the core's thread.
 */
final class ForeignCommands {
  /** These tune IBM MQ's own machinery, or act only through an attribute that is judged itself. */
  private static final Set<String> NEEDLESS =
      Set.of(
          "ARCHIVE",
          "BUFFPOOL",
          "CFSTRUCT",
          "CHINIT",
          "CMDSERV",
          "COMMINFO",
          "LOG",
          "MAXSMSGS",
          "NAMELIST",
          "PSID",
          "SMDS",
          "STGCLASS",
          "SYSTEM",
          "TOPICSTR",
          "TRACE");

  private static final Set<String> STATUS_TABLES =
      Set.of("APSTATUS", "LSSTATUS", "PUBSUB", "SBSTATUS", "SVSTATUS", "TPSTATUS", "USAGE");

  /** For commands on a type of object that Postern has. */
  private static final Map<String, String> ALTERNATIVES =
      Map.of(
          "MOVE QLOCAL", "Use MOVE QMSG",
          "PURGE CHANNEL",
              "Close connections with STOP CONN, and end subscriptions with DELETE SUB");

  private ForeignCommands() {}

  static void run(CommandRequest request) {
    String alternative = ALTERNATIVES.get(request.title());
    if (alternative != null) {
      throw request.unsupported(alternative);
    }
    String object = request.command().object();
    switch (object) {
      case "CLUSTER", "CLUSQMGR", "QCLUSTER", "TCLUSTER" -> request.skipWithWarning(NO_CLUSTERS);
      case "LISTENER" -> listener(request);
      case "SERVICE" -> service(request);
      case "QMGR" -> manager(request);
      case "QSTATS" -> throw request.unsupported("Use DISPLAY QSTATUS, or the metrics");
      case "AUTHSERV", "ENTAUTH" -> throw request.unsupported("Use DISPLAY AUTHREC");
      case "POLICY" ->
          throw request.unsupported(
              "Postern does not enforce signing or encryption of messages. Protect channels with"
                  + " SSLCIPH, or encrypt in the program");
      default -> {
        if (!NEEDLESS.contains(object) && !(isDisplay(request) && STATUS_TABLES.contains(object))) {
          throw unknown(request);
        }
        needless(request);
      }
    }
  }

  private static void needless(CommandRequest request) {
    if (isDisplay(request)) {
      request.skipWithWarning("Postern has nothing of the kind. HELP DISPLAY lists what it shows");
    } else {
      request.skip("Postern needs nothing of the kind");
    }
  }

  /** The listeners that come with IBM MQ have port 0. */
  private static void listener(CommandRequest request) {
    if (request.command().verb() == Verb.STOP) {
      request.skipWithWarning("The port stays open. To keep clients out, use STOP CHANNEL");
    } else if (!request.keyword("PORT").matches("0*") || !request.keyword("IPADDR").isEmpty()) {
      request.skipWithWarning("Postern listens on one port, which --port and --bind choose");
    } else {
      needless(request);
    }
  }

  /** A service does nothing until it is started. Those named SYSTEM are parts of IBM MQ. */
  private static void service(CommandRequest request) {
    boolean starts =
        request.command().verb() == Verb.START
            || Set.of("QMGR", "STARTONLY").contains(request.keyword("CONTROL"));
    if (starts && !request.name().startsWith("SYSTEM.")) {
      throw request.unsupported(
          "Postern starts no services. Run the program under systemd or the like; the trigger"
              + " monitor is postern trigger-monitor");
    }
    needless(request);
  }

  private static void manager(CommandRequest request) {
    switch (request.command().verb()) {
      case SUSPEND, RESUME -> request.skipWithWarning(NO_CLUSTERS);
      case REFRESH, RESET ->
          request.skipWithWarning("Postern has no events, log extents or proxy subscriptions");
      case START, STOP -> throw request.unsupported("Use postern start and postern stop");
      default -> throw unknown(request);
    }
  }

  private static boolean isDisplay(CommandRequest request) {
    return request.command().verb() == Verb.DISPLAY;
  }

  private static IllegalArgumentException unknown(CommandRequest request) {
    return new IllegalArgumentException(
        request.title() + " is not a command of Postern. HELP lists those that are");
  }
}
