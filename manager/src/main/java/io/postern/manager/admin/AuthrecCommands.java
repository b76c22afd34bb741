package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.security.AuthorityRecord;
import io.postern.manager.security.AuthorityRecord.Grantee;
import io.postern.manager.security.AuthorityRecord.ObjectClass;
import io.postern.manager.security.AuthorityRecords;
import io.postern.manager.security.Right;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** SET, DELETE and DISPLAY AUTHREC. Owned by the core's thread. */
record AuthrecCommands(Catalog catalog, AuthorityRecords authorityRecords) {
  private static final AttributeKind<String> PROFILE =
      new AttributeKind.Text(255, AuthrecCommands::checkProfile);

  void addTo(CommandTable commands) {
    commands.add(
        Verb.SET,
        "AUTHREC",
        " PROFILE(p) OBJTYPE(t) PRINCIPAL(users) GROUP(groups) AUTHRMV(rights) AUTHADD(rights)",
        "Removes rights, and then adds rights.",
        this::set);
    commands.add(
        Verb.DELETE,
        "AUTHREC",
        " PROFILE(p) OBJTYPE(t) PRINCIPAL(user)|GROUP(group)",
        "Deletes an authority record.",
        this::delete);
    DisplayCommands.add(commands, "AUTHREC", "the authority records", this::table, false);
  }

  private void set(CommandRequest request) {
    request.allow("PROFILE", "OBJTYPE", "PRINCIPAL", "GROUP", "AUTHADD", "AUTHRMV", "SERVCOMP");
    ObjectClass target = target(request);
    String profile = profile(request, target);
    List<Grantee> holders = holders(request);
    if (request.list("AUTHADD").isEmpty() && request.list("AUTHRMV").isEmpty()) {
      throw new IllegalArgumentException("SET AUTHREC needs AUTHADD or AUTHRMV");
    }
    Set<Right> added = rights(request, "AUTHADD");
    Set<Right> removed = rights(request, "AUTHRMV");
    if (removed.containsAll(Right.named("ALL"))) {
      removed.add(Right.CRT);
    }
    for (Grantee grantee : holders) {
      AuthorityRecord old = authorityRecords.find(grantee, target, profile);
      Set<Right> rights = new HashSet<>(old == null ? Set.of() : old.rights());
      rights.removeAll(removed);
      rights.addAll(added);
      AuthorityRecord wanted = new AuthorityRecord(grantee, target, profile, rights);
      if (wanted.equals(old)) {
        request.print(label(wanted) + " is unchanged.");
      } else {
        authorityRecords.put(wanted);
        request.changed(label(wanted) + " set to " + wanted.rightsText());
      }
    }
    enforce(request);
  }

  /** CHCKAUTH stays enabled when the last record is deleted, so deleting never grants access. */
  private void enforce(CommandRequest request) {
    if (!catalog.manager().isSet(Attribute.CHCKAUTH)) {
      catalog.define(catalog.manager().with(Attribute.CHCKAUTH, true));
      request.changed("Authority is enforced from now on, for all but administrators");
    } else if (!authorityRecords.areEnforced()) {
      request.warn("the record has no effect until ALTER QMGR CHCKAUTH(ENABLED)");
    }
  }

  private void delete(CommandRequest request) {
    request.allow("PROFILE", "OBJTYPE", "PRINCIPAL", "GROUP", "IGNSTATE");
    ObjectClass target = target(request);
    String profile = profile(request, target);
    boolean mayBeAbsent = request.mayBeAbsent();
    List<AuthorityRecord> toDelete = new ArrayList<>();
    for (Grantee grantee : holders(request)) {
      AuthorityRecord grant = authorityRecords.find(grantee, target, profile);
      String label = label(new AuthorityRecord(grantee, target, profile, Set.of()));
      if (grant != null) {
        toDelete.add(grant);
      } else if (mayBeAbsent) {
        request.print("There is no " + label + " to delete.");
      } else {
        throw DefaultObjects.missing(label);
      }
    }
    for (AuthorityRecord grant : toDelete) {
      authorityRecords.remove(grant);
      request.changed(label(grant) + " deleted");
    }
  }

  private static ObjectClass target(CommandRequest request) {
    if (request.command().name() != null) {
      throw new IllegalArgumentException(request.title() + " takes no name; write PROFILE(name)");
    }
    return request.choice("OBJTYPE", "", ObjectClass.class);
  }

  /** IBM MQ's dumps give the queue manager the profiles self and @class. */
  private static String profile(CommandRequest request, ObjectClass target) {
    String profile = request.value("PROFILE", PROFILE, "");
    if (target == ObjectClass.QMGR && !profile.equalsIgnoreCase("@class")) {
      return AuthorityRecord.SELF;
    }
    if (profile.isEmpty()) {
      throw new IllegalArgumentException(request.title() + " needs a PROFILE, such as 'APP.**'");
    }
    return profile;
  }

  private static void checkProfile(String profile) {
    for (String qualifier : profile.split("\\.", -1)) {
      if (qualifier.contains("**") && !qualifier.equals("**")) {
        throw new IllegalArgumentException("** stands alone between dots, as in 'APP.**'");
      }
    }
  }

  private static List<Grantee> holders(CommandRequest request) {
    List<Grantee> holders = new ArrayList<>();
    for (String keyword : List.of("PRINCIPAL", "GROUP")) {
      for (String name : request.list(keyword)) {
        holders.add(new Grantee(keyword.equals("GROUP"), ObjectType.USER.checkName(name.strip())));
      }
    }
    if (holders.isEmpty()) {
      throw new IllegalArgumentException(request.title() + " needs a PRINCIPAL or a GROUP");
    }
    return holders;
  }

  private static Set<Right> rights(CommandRequest request, String keyword) {
    Set<Right> rights = EnumSet.noneOf(Right.class);
    request.list(keyword).forEach(word -> rights.addAll(Right.named(word)));
    return rights;
  }

  private Table table(String profile) {
    return new Table.Layout<AuthorityRecord>("PROFILE", AuthorityRecord::profile)
        .with("OBJTYPE", AuthorityRecord::target)
        .with("PRINCIPAL", grant -> grant.grantee().isGroup() ? null : grant.grantee().name())
        .with("GROUP", grant -> grant.grantee().isGroup() ? grant.grantee().name() : null)
        .with("AUTHLIST", AuthorityRecord::rightsText)
        .of(authorityRecords.all().stream(), profile);
  }

  private static String label(AuthorityRecord grant) {
    return "AUTHREC PROFILE(%s) OBJTYPE(%s) %s(%s)"
        .formatted(
            DefinitionWriter.quote(grant.profile()),
            grant.target(),
            grant.grantee().keyword(),
            DefinitionWriter.quote(grant.grantee().name()));
  }

  /** The command that recreates a record, replacing any existing one. */
  static String script(AuthorityRecord grant) {
    return "SET " + label(grant) + " +\n  AUTHRMV(ALL) AUTHADD(" + grant.rightsText() + ")\n";
  }
}
