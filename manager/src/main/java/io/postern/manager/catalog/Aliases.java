package io.postern.manager.catalog;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.TargetType;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where aliases lead. Routing and authority both ask here, so that they cannot disagree. */
public final class Aliases {
  /** A path of more definitions than this is taken for a circle. */
  public static final int MAX_PATH = 8;

  private Aliases() {}

  /** The queue or topic object that a QALIAS stands for, if it is defined. */
  public static @Nullable Definition target(Catalog catalog, Definition alias) {
    boolean isTopic = alias.get(Attribute.TARGTYPE) == TargetType.TOPIC;
    return catalog.find(
        isTopic ? ObjectType.TOPIC : ObjectType.QLOCAL, alias.get(Attribute.TARGET));
  }

  /**
   * The queue manager that a name leads to, through remote queues that have no RNAME.
   *
   * @param path the definitions followed so far, to which it adds
   */
  public static String followManager(Catalog catalog, String manager, List<Definition> path) {
    String name = manager;
    while (!catalog.isHere(name) && !isComplete(path) && path.size() <= MAX_PATH) {
      Definition alias = catalog.findExactly(ObjectType.QREMOTE, name);
      if (alias == null || !alias.isBlank(Attribute.RNAME)) {
        break;
      }
      path.add(alias);
      name = alias.get(Attribute.RQMNAME);
    }
    return name;
  }

  /** Whether a path's last definition ends the search, by naming an XMITQ or its own name. */
  public static boolean isComplete(List<Definition> path) {
    Definition last = path.isEmpty() ? null : path.get(path.size() - 1);
    return last != null
        && (!last.isBlank(Attribute.XMITQ) || last.get(Attribute.RQMNAME).equals(last.name()));
  }
}
