package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.security.Security;
import io.postern.transport.message.Address;
import java.util.List;

/** DISPLAY DEFINITIONS: the script that rebuilds the objects. Owned by the core's thread. */
final class Dumping {
  /** The queues that a new queue manager has, and this one may have lost. */
  private static final List<String> BORN_WITH =
      List.of(Attribute.DEADQ.defaultValue(), Catalog.DEFAULT_INITIATION_QUEUE);

  private final Catalog catalog;

  private final Security security;

  Dumping(Catalog catalog, Security security) {
    this.security = security;
    this.catalog = catalog;
  }

  void addTo(Commands commands) {
    commands.add(Verb.DISPLAY, "DEFINITIONS", this::dump);
  }

  private void dump(Request request) {
    request.allow();
    if (request.command().name() != null || request.command().where() != null) {
      throw new IllegalArgumentException(request.title() + " takes no name and no WHERE");
    }
    request.say("* The definitions of queue manager " + catalog.name() + ".");
    request.say("* Passwords and their hashes are left out.");
    for (String name : BORN_WITH) {
      if (catalog.localQueue(name) == null) {
        request.say("DELETE QLOCAL(" + name + ") IGNSTATE(YES)");
      }
    }
    for (ObjectType type : ObjectType.values()) {
      for (Definition definition : catalog.all(type)) {
        if (!type.isQueue() || !Address.isTemporaryName(definition.name())) {
          write(request, definition);
        }
      }
    }
    security.rules().all().forEach(rule -> write(request, Screening.script(rule)));
    security.grants().all().forEach(grant -> write(request, Granting.script(grant)));
  }

  private static void write(Request request, String command) {
    request.transcript().checkRoom();
    request.say("");
    request.transcript().printVerbatim(command);
  }

  private void write(Request request, Definition definition) {
    request.transcript().checkRoom();
    request.say("");
    if (!definition.is(Attribute.PASSWORD, "") || !definition.is(Attribute.PWHASH, "")) {
      request.say("* Its PASSWORD is left out. On a new queue manager, set it again.");
    }
    request
        .transcript()
        .printVerbatim(DefinitionWriter.write(explicit(definition.withoutSecrets())));
  }

  /** Spells out what a template, or the way of starting, would otherwise decide. */
  private Definition explicit(Definition definition) {
    if (definition.type() == ObjectType.QMGR) {
      return definition.with(Attribute.AUTODEFQ, Inventory.autodefq(catalog));
    }
    Definition explicit = definition;
    String channelType = definition.text(Attribute.CHLTYPE);
    for (Attribute attribute :
        Templates.defaults(catalog, definition.type(), channelType).keySet()) {
      explicit = explicit.with(attribute, definition.text(attribute));
    }
    return explicit;
  }
}
