package io.postern.manager.admin;

import static io.postern.manager.definition.Attribute.CHLTYPE;
import static io.postern.manager.definition.Attribute.PASSWORD;
import static io.postern.manager.definition.Attribute.PWHASH;
import static io.postern.manager.definition.Attribute.USAGE;
import static io.postern.manager.definition.Attribute.USERID;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.DirectoryRules;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.security.PasswordHash;
import io.postern.manager.turn.Host;
import io.postern.transport.Reason;
import io.postern.transport.message.Address;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DEFINE and ALTER. Owned by the core's thread. */
record DefineCommands(Catalog catalog, Channels channels, Host host, StartupPasswords startup) {

  void addTo(CommandTable commands) {
    for (ObjectType type : ObjectType.values()) {
      commands.add(
          Verb.ALTER,
          type.name(),
          type == ObjectType.QMGR ? " attributes" : "(name) attributes",
          "Changes the attributes given.",
          request -> run(request, type));
      if (type != ObjectType.QMGR) {
        commands.add(
            Verb.DEFINE,
            type.name(),
            "(name) [LIKE(other)] [REPLACE] [attributes]",
            "Creates an object. REPLACE redefines one, and keeps its messages.",
            request -> run(request, type));
      }
    }
  }

  private void run(CommandRequest request, ObjectType type) {
    GivenAttributes settings = GivenAttributes.of(request, type, host.tls().serves());
    if (request.command().parameter(GivenAttributes.PASSWORD_FILE) == null) {
      define(request, type, settings);
    } else {
      PasswordFromFile.read(request, host, type, settings, whole -> define(request, type, whole));
    }
  }

  private void define(CommandRequest request, ObjectType type, GivenAttributes settings) {
    boolean givesPassword = settings.has(PASSWORD) || settings.has(PWHASH);
    if (wasDeleted(request, type) && (!givesPassword || request.command().verb() == Verb.ALTER)) {
      skipDeleted(request);
      return;
    }
    Definition wanted = build(request, type, settings);
    if (!wanted.isBlank(PWHASH) && !PasswordHash.isWellFormed(wanted.get(PWHASH))) {
      throw new IllegalArgumentException(
          wanted.label() + ": PWHASH is not pbkdf2-sha256:ROUNDS:SALT:HASH in single quotes");
    }
    if (type != ObjectType.USER || !settings.has(PASSWORD)) {
      apply(request, wanted, settings);
      return;
    }
    if (settings.has(PWHASH)) {
      throw new IllegalArgumentException(request.label() + ": give PASSWORD or PWHASH, not both");
    }
    String previous = request.isAtStart() ? startup.previous(wanted) : null;
    List<String> known =
        Stream.of(previous, wanted.get(PWHASH))
            .filter(hash -> hash != null && !hash.isEmpty())
            .distinct()
            .toList();
    PasswordHasher hasher = request.hasher();
    request.defer();
    host.compute(
        () -> settings.hashed(hasher.hash(wanted.name(), wanted.get(PASSWORD), known)),
        // Another script may have changed the user meanwhile, so it is built again.
        hashed -> request.finish(() -> apply(request, build(request, type, hashed), hashed)));
  }

  /** Stores a definition, but at start-up leaves out a password that the command has set before. */
  private void apply(CommandRequest request, Definition wanted, GivenAttributes settings) {
    Attribute<String> secret = StartupPasswords.attributeOf(wanted.type());
    if (!request.isAtStart() || !settings.has(secret)) {
      store(request, wanted, settings);
      return;
    }
    Definition old = catalog.find(wanted.type(), wanted.name());
    if (!startup.repeats(wanted)) {
      store(request, wanted, settings);
    } else if (wasDeleted(request, wanted.type())) {
      skipDeleted(request);
    } else if (old == null
        || old.get(secret).equals(wanted.get(secret))
        || !wanted.get(USERID).equals(old.get(USERID))) {
      store(request, wanted, settings);
    } else {
      request.warn(wanted.label() + " keeps the password that it was given since this one was set");
      store(request, wanted.with(secret, old.text(secret)), settings);
    }
    startup.finish(wanted, catalog.find(wanted.type(), wanted.name()));
  }

  /** Whether the start-up script names a user that it made, and that an operator has deleted. */
  private boolean wasDeleted(CommandRequest request, ObjectType type) {
    return request.isAtStart()
        && type == ObjectType.USER
        && catalog.find(type, request.name()) == null
        && startup.hasSet(type, request.name());
  }

  private static void skipDeleted(CommandRequest request) {
    request.warn(
        request.label()
            + " was deleted, and stays so. Remove it from the script, or give it a new PASSWORD there");
  }

  private static String authType(CommandRequest request) {
    return request.choice("AUTHTYPE", "IDPWOS", "IDPWOS", "IDPWLDAP");
  }

  private Definition build(CommandRequest request, ObjectType type, GivenAttributes settings) {
    if (request.command().verb() == Verb.ALTER) {
      return ManagedQueues.withDestination(request, settings.applyTo(toAlter(request, type)))
          .check();
    }
    String name = type.checkName(request.name());
    if (type.isQueue() && Address.isTemporaryName(name)) {
      throw new IllegalArgumentException(
          request.label() + ": such names are kept for temporary queues; choose another");
    }
    Parameter like = request.command().parameter("LIKE");
    Map<Attribute<?>, Definition.Value> inherited =
        like == null || new ForeignObjects(catalog).isLeftOut(type, like.value())
            ? DefaultObjects.defaults(
                catalog,
                type,
                type == ObjectType.AUTHINFO ? authType(request) : request.keyword("CHLTYPE"))
            : existing(type, like.value()).withoutSecrets().values();
    Definition wanted = keepSecret(settings.applyTo(new Definition(type, name, inherited)));
    return ManagedQueues.withDestination(request, wanted).check();
  }

  private Definition toAlter(CommandRequest request, ObjectType type) {
    if (type != ObjectType.QMGR) {
      return existing(type, request.name());
    }
    if (request.command().name() != null) {
      throw new IllegalArgumentException("ALTER QMGR takes no name; remove it");
    }
    return catalog.manager();
  }

  private Definition existing(ObjectType type, String name) {
    Definition found = DefaultObjects.find(catalog, type, name);
    if (found == null) {
      throw DefaultObjects.missing(catalog, type, name);
    }
    return found;
  }

  /** A dump has no secrets, and applying one must not lock anybody out. */
  private Definition keepSecret(Definition wanted) {
    Definition old = catalog.find(wanted.type(), wanted.name());
    Attribute<String> secret = StartupPasswords.attributeOf(wanted.type());
    if (old == null || old.isBlank(secret) || wanted.isSet(secret)) {
      return wanted;
    }
    return wanted.get(USERID).equals(old.get(USERID))
        ? wanted.with(secret, old.get(secret))
        : wanted;
  }

  private void store(CommandRequest request, Definition given, GivenAttributes settings) {
    Definition old = catalog.find(given.type(), given.name());
    Definition wanted = PasswordRotation.apply(request, old, given, settings);
    settings
        .ignored()
        .forEach(
            (advice, keywords) ->
                request.warn(
                    "%s: ignoring %s. %s"
                        .formatted(wanted.label(), String.join(", ", keywords), advice)));
    boolean alters = request.command().verb() == Verb.ALTER;
    boolean replaces = alters || request.has("REPLACE");
    if (old == null) {
      new SubscriptionRules(catalog).checkDefinable(wanted);
      new ManagedQueues(catalog).provideFor(wanted);
      catalog.define(wanted);
      request.changed(wanted.label() + (alters ? " changed" : " created"), wanted.toString());
    } else if (old.type() != wanted.type() && !replaces) {
      request.refuseAsExisting("%s is a %s. Delete it first".formatted(old.name(), old.type()));
    } else {
      change(request, old, wanted, replaces);
    }
    IbmAdministrators.warnOf(request, catalog, wanted);
    if (request.keyword("MAXINST").equals("0") || request.keyword("MAXINSTC").equals("0")) {
      ChannelCommands.warnIfStillOpen(request);
    }
    Definition user = catalog.find(wanted.type(), wanted.name());
    if (user != null
        && user.type() == ObjectType.USER
        && user.isBlank(PWHASH)
        && !usesDirectory()) {
      request.warn(user.label() + " cannot log in until ALTER USER gives it a PASSWORD");
    }
  }

  private boolean usesDirectory() {
    Definition policy =
        catalog.find(ObjectType.AUTHINFO, catalog.manager().get(Attribute.CONNAUTH));
    return policy != null && DirectoryRules.isDirectory(policy);
  }

  private void change(CommandRequest request, Definition old, Definition wanted, boolean replaces) {
    List<Attribute<?>> differences = old.differences(wanted);
    if (differences.isEmpty() && old.type() == wanted.type()) {
      request.print(wanted.label() + " is unchanged.");
    } else if (replaces) {
      checkChangeable(old, wanted);
      new ManagedQueues(catalog).provideFor(wanted);
      catalog.define(wanted);
      request.changed(
          wanted.label() + " changed",
          differences.stream().map(wanted::show).collect(Collectors.joining(" ")));
    } else {
      String names = differences.stream().map(Attribute::name).collect(Collectors.joining(", "));
      request.refuseAsExisting(
          "%s exists, and differs in %s. Add REPLACE, or use ALTER".formatted(old.label(), names));
    }
  }

  private void checkChangeable(Definition old, Definition wanted) {
    new SubscriptionRules(catalog).checkDefinable(wanted);
    if (!wanted.text(CHLTYPE).equals(old.text(CHLTYPE))) {
      channels.checkRemovable(old);
    }
    LocalQueue queue = wanted.type() == ObjectType.QLOCAL ? catalog.localQueue(old.name()) : null;
    if (queue != null
        && wanted.get(USAGE) != old.get(USAGE)
        && (queue.depth() > 0 || queue.uncommitted() > 0)) {
      throw Reason.Q_NOT_EMPTY.because(
          old.label() + " holds messages, so its USAGE cannot change. Empty it first");
    }
  }
}
