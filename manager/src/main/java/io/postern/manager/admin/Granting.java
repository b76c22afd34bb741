package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Kind;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.security.Grant;
import io.postern.manager.security.Grant.Holder;
import io.postern.manager.security.Grant.Target;
import io.postern.manager.security.Grants;
import io.postern.manager.security.Right;
import io.postern.manager.session.Services;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** SET, DELETE and DISPLAY AUTHREC. Owned by the core's thread. */
final class Granting {
  private static final Kind PROFILE = new Kind.Text(255, Granting::checkProfile);

  private final Catalog catalog;
  private final Grants grants;

  Granting(Services services) {
    catalog = services.catalog();
    grants = services.security().grants();
  }

  void addTo(Commands commands) {
    commands.add(Verb.SET, "AUTHREC", this::set);
    commands.add(Verb.DELETE, "AUTHREC", this::delete);
    Displaying.add(commands, "AUTHREC", this::table, false);
  }

  private void set(Request request) {
    request.allow("PROFILE", "OBJTYPE", "PRINCIPAL", "GROUP", "AUTHADD", "AUTHRMV", "SERVCOMP");
    Target target = target(request);
    String profile = profile(request, target);
    List<Holder> holders = holders(request);
    if (request.list("AUTHADD").isEmpty() && request.list("AUTHRMV").isEmpty()) {
      throw new IllegalArgumentException("SET AUTHREC needs AUTHADD or AUTHRMV");
    }
    Set<Right> added = rights(request, "AUTHADD");
    Set<Right> removed = rights(request, "AUTHRMV");
    if (removed.containsAll(Right.named("ALL"))) {
      removed.add(Right.CRT);
    }
    for (Holder holder : holders) {
      Grant old = grants.find(holder, target, profile);
      Set<Right> rights = new HashSet<>(old == null ? Set.of() : old.rights());
      rights.removeAll(removed);
      rights.addAll(added);
      Grant wanted = new Grant(holder, target, profile, rights);
      if (wanted.equals(old)) {
        request.say(label(wanted) + " is unchanged.");
      } else {
        grants.put(wanted);
        request.changed(label(wanted) + " set to " + wanted.rightsText());
      }
    }
    enforce(request);
  }

  /** It stays on when the last record goes, so that deleting one never lets anybody in. */
  private void enforce(Request request) {
    if (!catalog.manager().values().containsKey(Attribute.CHCKAUTH)) {
      catalog.define(catalog.manager().with(Attribute.CHCKAUTH, "ENABLED"));
      request.changed("Authority is enforced from now on, for all but administrators");
    } else if (!grants.areEnforced()) {
      request.warn("the record has no effect until ALTER QMGR CHCKAUTH(ENABLED)");
    }
  }

  private void delete(Request request) {
    request.allow("PROFILE", "OBJTYPE", "PRINCIPAL", "GROUP", "IGNSTATE");
    Target target = target(request);
    String profile = profile(request, target);
    boolean mayBeAbsent =
        request.choice("IGNSTATE", "NO", "YES", "NO").equals("YES") || request.isAtStart();
    List<Grant> doomed = new ArrayList<>();
    for (Holder holder : holders(request)) {
      Grant grant = grants.find(holder, target, profile);
      String label = label(new Grant(holder, target, profile, Set.of()));
      if (grant != null) {
        doomed.add(grant);
      } else if (mayBeAbsent) {
        request.say("There is no " + label + " to delete.");
      } else {
        throw Templates.missing(label);
      }
    }
    for (Grant grant : doomed) {
      grants.remove(grant);
      request.changed(label(grant) + " deleted");
    }
  }

  private static Target target(Request request) {
    if (request.command().name() != null) {
      throw new IllegalArgumentException(request.title() + " takes no name; write PROFILE(name)");
    }
    return request.choice("OBJTYPE", "", Target.class);
  }

  /** IBM MQ's dumps give the queue manager the profiles self and @class. */
  private static String profile(Request request, Target target) {
    String profile = request.value("PROFILE", PROFILE, "");
    if (target == Target.QMGR && !profile.equalsIgnoreCase("@class")) {
      return Grant.SELF;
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

  private static List<Holder> holders(Request request) {
    List<Holder> holders = new ArrayList<>();
    for (String keyword : List.of("PRINCIPAL", "GROUP")) {
      for (String name : request.list(keyword)) {
        holders.add(new Holder(keyword.equals("GROUP"), ObjectType.USER.checkName(name.strip())));
      }
    }
    if (holders.isEmpty()) {
      throw new IllegalArgumentException(request.title() + " needs a PRINCIPAL or a GROUP");
    }
    return holders;
  }

  private static Set<Right> rights(Request request, String keyword) {
    Set<Right> rights = EnumSet.noneOf(Right.class);
    request.list(keyword).forEach(word -> rights.addAll(Right.named(word)));
    return rights;
  }

  private Table table(String profile) {
    return new Table.Layout<Grant>("PROFILE", Grant::profile)
        .with("OBJTYPE", Grant::target)
        .with("PRINCIPAL", grant -> grant.holder().isGroup() ? null : grant.holder().name())
        .with("GROUP", grant -> grant.holder().isGroup() ? grant.holder().name() : null)
        .with("AUTHLIST", Grant::rightsText)
        .of(grants.all().stream(), profile);
  }

  private static String label(Grant grant) {
    return "AUTHREC PROFILE(%s) OBJTYPE(%s) %s(%s)"
        .formatted(
            DefinitionWriter.quote(grant.profile()),
            grant.target(),
            grant.holder().keyword(),
            DefinitionWriter.quote(grant.holder().name()));
  }

  /** The command that makes a record again, whatever it is now. */
  static String script(Grant grant) {
    return "SET " + label(grant) + " +\n  AUTHRMV(ALL) AUTHADD(" + grant.rightsText() + ")\n";
  }
}
