package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.security.AuthorityRecord;
import io.postern.manager.security.Security;
import io.postern.transport.message.Address;
import java.util.List;

/** DISPLAY DEFINITIONS: the script that rebuilds the objects. Owned by the core's thread. */
record DumpCommands(Catalog catalog, Security security) {
  /** The queues that a new queue manager has, which may have been deleted from this one. */
  private static final List<String> INITIAL_QUEUES =
      List.of(Attribute.DEADQ.defaultValue(), Catalog.DEFAULT_INITIATION_QUEUE);

  void addTo(CommandTable commands) {
    commands.add(
        Verb.DISPLAY, "DEFINITIONS", "", "Writes the definitions as a script.", this::dump);
  }

  private void dump(CommandRequest request) {
    request.allow();
    if (request.command().name() != null || request.command().where() != null) {
      throw new IllegalArgumentException(request.title() + " takes no name and no WHERE");
    }
    request.print("* The definitions of queue manager " + catalog.name() + ".");
    request.print("* Passwords and their hashes are left out.");
    for (String name : INITIAL_QUEUES) {
      if (catalog.localQueue(name) == null) {
        request.print("DELETE QLOCAL(" + name + ") IGNSTATE(YES)");
      }
    }
    boolean closesTopicsLast = new SubscriptionRules(catalog).anyOnClosedTopic();
    for (ObjectType type : ObjectType.values()) {
      for (Definition definition : catalog.all(type)) {
        if (type == ObjectType.TOPIC && closesTopicsLast) {
          write(request, script(opened(definition)));
        } else if (!type.isQueue() || !Address.isTemporaryName(definition.name())) {
          write(request, script(definition));
        }
      }
    }
    if (closesTopicsLast) {
      catalog.all(ObjectType.TOPIC).stream()
          .filter(topic -> !topic.equals(opened(topic)))
          .forEach(topic -> write(request, script(topic)));
    }
    security.rules().all().forEach(rule -> write(request, ChlauthCommands.script(rule)));
    for (AuthorityRecord grant : security.authorityRecords().all()) {
      write(request, AuthrecCommands.script(grant));
    }
  }

  /** A topic as it must be while its SUB objects are defined again. */
  private static Definition opened(Definition topic) {
    Definition open = topic;
    for (Attribute<Boolean> attribute : List.of(Attribute.SUB, Attribute.DURSUB)) {
      open = open.get(attribute) ? open : open.with(attribute, true);
    }
    return open;
  }

  private static void write(CommandRequest request, String command) {
    request.transcript().checkRoom();
    request.print("");
    request.transcript().printVerbatim(command);
  }

  private String script(Definition definition) {
    String command = DefinitionWriter.write(explicit(definition.withoutSecrets()));
    return definition.isBlank(StartupPasswords.attributeOf(definition.type()))
        ? command
        : "* Its PASSWORD is left out. On a new queue manager, set it again.\n" + command;
  }

  /**
   * Sets explicitly the attributes that a default object, or the way of starting, would otherwise
   * decide.
   */
  private Definition explicit(Definition definition) {
    if (definition.type() == ObjectType.QMGR) {
      return definition.with(Attribute.AUTODEFQ, catalog.definesOnFirstUse());
    }
    Definition explicit = definition;

    for (Attribute<?> attribute :
        DefaultObjects.defaults(catalog, definition.type(), definition.subtype()).keySet()) {
      explicit = explicit.with(attribute, definition.text(attribute));
    }
    return explicit;
  }
}
