package io.postern.manager.admin;

import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Verb;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Which handler runs each pair of verb and object. Owned by the core's thread. */
final class CommandTable {
  private final Map<String, Entry> entries = new TreeMap<>();
  private Predicate<CommandRequest> skips = request -> false;

  /**
   * One command. HELP prints its texts.
   *
   * @param syntax what follows the object keyword
   * @param handler turns a command down by throwing a Refusal or an IllegalArgumentException
   */
  record Entry(
      Verb verb, String object, String syntax, String effect, Consumer<CommandRequest> handler) {}

  void add(
      Verb verb, String object, String syntax, String effect, Consumer<CommandRequest> handler) {
    entries.put(verb + " " + object, new Entry(verb, object, syntax, effect, handler));
  }

  /** Sets what sees each command before its handler, and answers true if it has skipped it. */
  void screenWith(Predicate<CommandRequest> screen) {
    skips = screen;
  }

  /** By verb, and then by object. */
  Collection<Entry> entries() {
    return entries.values();
  }

  void dispatch(CommandRequest request) {
    Command command = request.command();
    if (command.verb() == Verb.HELP) {
      new HelpCommand(this).run(request);
      return;
    }
    if (command.where() != null && command.verb() != Verb.DISPLAY) {
      throw new IllegalArgumentException("WHERE belongs only to DISPLAY; remove it");
    }
    if (command.verb() != Verb.DISPLAY && !request.title().equals("PING QMGR")) {
      request.caller().ifPresent(caller -> caller.checkNotReadOnly("run " + request.title()));
    }
    Entry entry = entries.get(request.title());
    if (entry == null) {
      ForeignCommands.run(request);
    } else if (!skips.test(request)) {
      entry.handler().accept(request);
    }
  }
}
