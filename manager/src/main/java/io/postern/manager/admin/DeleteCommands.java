package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import io.postern.transport.Plural;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.Arrays;

/** DELETE and CLEAR. At start-up neither discards a message. Owned by the core's thread. */
record DeleteCommands(
    Catalog catalog,
    Queues queues,
    XaBranches branches,
    Channels channels,
    Subscriptions subscriptions,
    StartupPasswords startup) {

  void addTo(CommandTable commands) {
    for (ObjectType type : ObjectType.values()) {
      if (type != ObjectType.QMGR && type != ObjectType.SUB) {
        commands.add(
            Verb.DELETE,
            type.name(),
            type == ObjectType.QLOCAL ? "(name) [PURGE] [IGNSTATE(YES)]" : "(name) [IGNSTATE(YES)]",
            "Deletes an object that is not in use.",
            request -> delete(request, type));
      }
    }
    commands.add(
        Verb.DELETE,
        "SUB",
        "(name) [CLIENTID(id)]",
        "Deletes a subscription, with the messages that it keeps.",
        this::deleteSubscription);
    commands.add(
        Verb.CLEAR,
        "QLOCAL",
        "(name)",
        "Discards the messages of a queue that is not in use.",
        this::clear);
  }

  private void delete(CommandRequest request, ObjectType type) {
    switch (type) {
      case QLOCAL -> request.allow("IGNSTATE", "AUTHREC", "PURGE", "NOPURGE");
      case CHANNEL -> request.allow("IGNSTATE", "CHLTABLE");
      default -> request.allow("IGNSTATE", "AUTHREC");
    }
    request.choice("CHLTABLE", "QMGR", "QMGR", "CLNTTBL");
    if (request.choice("AUTHREC", "NO", "NO", "YES").equals("YES")) {
      request.warn("authority records outlive their object. Remove them with DELETE AUTHREC");
    }
    if (type == ObjectType.CHANNEL) {
      ChannelCommands.warnIfStillOpen(request);
    }
    boolean purge = request.has("PURGE");
    if (request.isAtStart()) {
      startup.forget(type, request.name());
    }
    Definition definition = catalog.findExactly(type, request.name());
    if (definition == null) {
      absent(request, DefaultObjects.missing(catalog, type, request.name()));
      return;
    }
    if (type == ObjectType.CHANNEL) {
      channels.checkRemovable(definition);
    }
    new SubscriptionRules(catalog).checkUnused(definition);
    LocalQueue queue = type == ObjectType.QLOCAL ? catalog.localQueue(definition.name()) : null;
    int depth = queue == null ? 0 : discardable(request, queue);
    catalog.delete(definition, purge);
    deleted(request, depth);
  }

  private void clear(CommandRequest request) {
    request.allow();
    Definition definition = catalog.find(ObjectType.QLOCAL, request.name());
    LocalQueue queue = catalog.localQueue(request.name());
    if (definition == null || queue == null) {
      throw DefaultObjects.missing(catalog, ObjectType.QLOCAL, request.name());
    }
    int depth = discardable(request, queue);
    if (depth == 0) {
      request.print(request.label() + " is empty already.");
      return;
    }
    catalog.clear(definition);
    request.changed("%s cleared of %s".formatted(request.label(), Plural.of(depth, "message")));
  }

  private void deleteSubscription(CommandRequest request) {
    request.allow("IGNSTATE", "CLIENTID");
    String name = request.name();
    Parameter clientId = request.command().parameter("CLIENTID");
    if (clientId == null && catalog.find(ObjectType.SUB, name) != null) {
      delete(request, ObjectType.SUB);
      return;
    }
    Subscription found = subscriptions.named(name, clientId == null ? null : clientId.value());
    if (found == null) {
      absent(request, DefaultObjects.missing("A durable " + request.label()));
      return;
    }
    int depth = discardable(request, found.queue());
    subscriptions.delete(found);
    deleted(request, depth);
  }

  /** How many messages would go, if they may. */
  private int discardable(CommandRequest request, LocalQueue queue) {
    for (PreparedBranch branch : branches.inDoubt()) {
      if (anyOn(queue, branch.sent().toArray()) || anyOn(queue, branch.taken().toArray())) {
        throw Reason.OBJECT_IN_USE.because(
            "%s has messages in XA(%s), of %s. Let its transaction manager finish, or use RESOLVE XA"
                .formatted(request.label(), branch.name(), branches.ownerOf(branch)));
      }
    }
    if (request.isAtStart() && queue.depth() > 0) {
      throw Reason.Q_NOT_EMPTY.because(
          "%s holds %s, which a start-up script never discards"
              .formatted(request.label(), Plural.of(queue.depth(), "message")));
    }
    return queue.depth();
  }

  private boolean anyOn(LocalQueue queue, int[] slots) {
    return Arrays.stream(slots).anyMatch(slot -> queue.equals(queues.of(slot)));
  }

  private static void absent(CommandRequest request, Refusal missing) {
    if (!request.mayBeAbsent()) {
      throw missing;
    }
    request.print("There is no " + request.label() + " to delete.");
  }

  private static void deleted(CommandRequest request, int depth) {
    request.changed(
        request.label() + " deleted" + (depth == 0 ? "" : ", with " + Plural.of(depth, "message")));
  }
}
