package io.postern.manager.admin;

import io.postern.manager.definition.ForeignKeywords;
import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Verb;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Which handler runs each pair of verb and object. Owned by the core's thread. */
final class CommandTable {
  private final Map<String, Consumer<CommandRequest>> handlers = new HashMap<>();

  /** A handler turns a command down by throwing a Refusal or an IllegalArgumentException. */
  void add(Verb verb, String object, Consumer<CommandRequest> handler) {
    handlers.put(verb + " " + object, handler);
  }

  void dispatch(CommandRequest request) {
    Command command = request.command();
    if (command.where() != null && command.verb() != Verb.DISPLAY) {
      throw new IllegalArgumentException("WHERE belongs only to DISPLAY; remove it");
    }
    if (command.verb() != Verb.DISPLAY && !request.title().equals("PING QMGR")) {
      request.caller().ifPresent(caller -> caller.checkNotReadOnly("run " + request.title()));
    }
    handlers.getOrDefault(request.title(), CommandTable::foreign).accept(request);
  }

  private static void foreign(CommandRequest request) {
    switch (ForeignKeywords.ofObject(request.command().object())) {
      case HARMLESS -> request.warn(request.title() + " means nothing in Postern, and is skipped");
      case SECURITY -> throw notEnforced(request.title());
      case UNKNOWN ->
          throw new IllegalArgumentException(request.title() + " is not a command of Postern");
    }
  }

  static IllegalArgumentException notEnforced(String what) {
    return new IllegalArgumentException(
        what
            + " asks for protection that Postern does not enforce, so the command is refused."
            + " Remove it. Users come from DEFINE USER, and keys from --key-store");
  }
}
