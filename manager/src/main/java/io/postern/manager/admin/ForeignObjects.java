package io.postern.manager.admin;

import static io.postern.manager.definition.ForeignKeywords.NO_CLUSTERS;
import static io.postern.manager.definition.ForeignKeywords.NO_EVENTS;
import static io.postern.manager.definition.ForeignKeywords.NO_REVOCATION;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Verb;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Picks out the commands about objects that Postern leaves out, though it has their type: IBM MQ's
 * internal objects, subscriptions to its own messages, and channels of other kinds. Owned by the
 * core's thread.
 */
record ForeignObjects(Catalog catalog) {
  private static final Pattern INTERNAL_QUEUES_AND_TOPICS =
      Pattern.compile(
          """
          (?x) SYSTEM\\.(
            (ADMIN|AMQP|AUTH|CHLAUTH|CLUSTER|COMMAND|DDELAY|DOTNET|HIERARCHY|INTER|INTERNAL|MQEXPLORER
              |MQSC|MQTT|PENDING|PROTECTION|QSG|REST|RETAINED|SELECTION)\\..*
            | BROKER\\.(ADMIN\\.STREAM|CONTROL\\.QUEUE|DEFAULT\\.(STREAM|SUBPOINT)|INTER\\..*)
            | CHANNEL\\.SYNCQ | DURABLE\\.SUBSCRIBER\\.QUEUE)
          """);
  private static final Pattern TEMPLATES =
      Pattern.compile(
          """
          (?x) SYSTEM\\.(DEF\\.(AMQP|CLNTCONN|CLUSRCVR|CLUSSDR|MQTT|REQUESTER|SERVER)
            | DEFAULT\\.AUTHINFO\\.(CRLLDAP|OCSP))
          """);

  private static final String NO_AMQP_CHANNELS =
      "AMQP clients use the queue manager's own port and SYSTEM.DEF.SVRCONN, so give that channel"
          + " these settings and rules";

  /** Skips or refuses the command if it is about such an object, and says whether it skipped it. */
  boolean skips(CommandRequest request) {
    String name = request.command().name();
    if (name == null || name.endsWith("*")) {
      return false;
    }
    return switch (request.command().object()) {
      case "CHLAUTH" -> skipsRule(request, name);
      case "CHSTATUS" -> skips(request, ObjectType.CHANNEL, name);
      default ->
          Arrays.stream(ObjectType.values())
              .filter(type -> type.name().equals(request.command().object()))
              .anyMatch(type -> skips(request, type, name));
    };
  }

  private boolean skips(CommandRequest request, ObjectType type, String name) {
    // IBM MQ subscribes one of its internal queues under a name that it makes up.
    if (isLeftOut(type, name) || request.keyword("DEST").startsWith("SYSTEM.BROKER.INTER.")) {
      skipIbms(request);
      return true;
    }
    if (type == ObjectType.AUTHINFO && request.keyword("AUTHTYPE").matches("CRLLDAP|OCSP")) {
      throw request.unsupported(NO_REVOCATION);
    }
    String label = type + "(" + name + ")";
    if ((type == ObjectType.CHANNEL && skipsChannel(request))
        || (type == ObjectType.SUB && skipsSubscription(request))) {
      request.transcript().skipped().add(label);
      return true;
    }
    // A CLNTCONN has the name of its SVRCONN, which commands without a CHLTYPE then mean.
    boolean skippedBefore =
        request.transcript().skipped().contains(label)
            && request.command().verb() != Verb.DEFINE
            && request.keyword("CHLTYPE").isEmpty()
            && catalog.find(type, name) == null;
    if (skippedBefore) {
      request.skip("Its definition was left out");
    }
    return skippedBefore;
  }

  /** No client comes in on an AMQP channel, so a rule for one would guard nothing. */
  private boolean skipsRule(CommandRequest request, String channel) {
    boolean isAmqp =
        channel.equals("SYSTEM.DEF.AMQP")
            || request.transcript().skipped().contains(request.label());
    if (!isAmqp
        || request.command().verb() != Verb.SET
        || request.keyword("ACTION").startsWith("REMOVE")
        || catalog.find(ObjectType.CHANNEL, channel) != null) {
      return false;
    }
    request.skipWithWarning(NO_AMQP_CHANNELS);
    return true;
  }

  private static boolean skipsSubscription(CommandRequest request) {
    if (request.name().startsWith("JMS:") && request.keyword("DESTCLAS").equals("MANAGED")) {
      throw request.unsupported(
          "It is a JMS program's durable subscription, which MQSC cannot make. Have the program"
              + " subscribe before publishers start, and remove this");
    }
    boolean wantsEvents =
        request.keyword("TOPICSTR").startsWith("$SYS/MQ/")
            || request.keyword("TOPICOBJ").equals("SYSTEM.ADMIN.TOPIC");
    if (wantsEvents) {
      request.skipWithWarning(NO_EVENTS);
    }
    return wantsEvents;
  }

  /** Whether only IBM MQ itself uses such an object. One that is stored here is an ordinary one. */
  boolean isLeftOut(ObjectType type, String name) {
    boolean isIbms =
        switch (type) {
          case QLOCAL, QREMOTE, QALIAS, QMODEL, TOPIC ->
              INTERNAL_QUEUES_AND_TOPICS.matcher(name).matches();
          case CHANNEL, AUTHINFO -> TEMPLATES.matcher(name).matches();
          case QMGR, SUB, PROCESS, USER -> false;
        };
    return isIbms && catalog.find(type, name) == null;
  }

  /** SYSTEM.DEF.AMQP is more than a template: IBM MQ takes connections on it. */
  private static void skipIbms(CommandRequest request) {
    if (request.keyword("CHLTYPE").equals("AMQP")
        && Stream.of("MCAUSER", "SSLCIPH").anyMatch(guard -> !request.keyword(guard).isEmpty())) {
      request.skipWithWarning(NO_AMQP_CHANNELS);
    } else {
      request.skip("Only IBM MQ itself uses it");
    }
  }

  private static boolean skipsChannel(CommandRequest request) {
    Verb verb = request.command().verb();
    String kind = verb == Verb.DEFINE || verb == Verb.ALTER ? request.keyword("CHLTYPE") : "";
    switch (kind) {
      case "SVR" -> throw request.unsupported("In place of CHLTYPE(SVR) use SDR, with a CONNAME");
      case "RQSTR" ->
          throw request.unsupported(
              "In place of CHLTYPE(RQSTR) use RCVR, and have the partner's SDR call it");
      case "MQTT" -> throw request.unsupported("Postern has no MQTT. Connect with JMS or AMQP");
      case "AMQP" -> {
        request.skipWithWarning(NO_AMQP_CHANNELS);
        request.transcript().skipped().add("CHLAUTH(" + request.name() + ")");
      }
      case "CLUSRCVR", "CLUSSDR" -> request.skipWithWarning(NO_CLUSTERS);
      case "CLNTCONN" ->
          request.skipWithWarning("Postern writes no channel table. Give clients a URL");
      default -> {
        if (!request.keyword("CHLTABLE").equals("CLNTTBL")) {
          return false;
        }
        request.skip("Postern writes no channel table");
      }
    }
    return true;
  }
}
