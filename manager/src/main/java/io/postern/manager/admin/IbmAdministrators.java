package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import java.util.Locale;
import java.util.Set;

/** Warns where a script counts on a name that has every authority in IBM MQ, and none here. */
final class IbmAdministrators {
  private static final String GROUP = "mqm";
  private static final Set<String> USERS = Set.of("mqm", "musr_mqadmin");

  private IbmAdministrators() {}

  static void warnOf(CommandRequest request, Catalog catalog, Definition object) {
    warnOfUser(request, catalog, object.get(Attribute.MCAUSER));
    if (object.get(Attribute.GROUPS).stream().anyMatch(GROUP::equalsIgnoreCase)
        && object.get(Attribute.ADMIN) == Role.APPLICATION) {
      request.warn(
          "the group mqm has only the authority that SET AUTHREC gives it. For every authority, give %s ADMIN(YES)"
              .formatted(object.label()));
    }
  }

  static void warnOfUser(CommandRequest request, Catalog catalog, String mcaUser) {
    if (USERS.contains(mcaUser.toLowerCase(Locale.ROOT))
        && catalog.find(ObjectType.USER, mcaUser) == null) {
      request.warn(
          "MCAUSER('%s') has only the authority that SET AUTHREC gives it. For every authority, DEFINE USER('%1$s') ADMIN(YES)"
              .formatted(mcaUser));
    }
  }
}
