package io.postern.manager.security;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.Grant.Holder;
import io.postern.manager.security.Grant.Target;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The authority records, and what they add up to. Of each holder the most specific profile counts,
 * and a user has its own rights and those of its groups. Owned by the core's thread.
 */
public final class Grants {
  /** As in IBM MQ, everybody is in this group. */
  private static final Holder EVERYBODY = new Holder(true, "nobody");

  private static final int MAX_REMEMBERED = 10_000;

  private final Catalog catalog;
  private final Register<Grant> records;

  /** Spares a sender that alternates between destinations a search for each message. */
  private final Map<Question, Set<Right>> remembered = new HashMap<>();

  private record Question(String user, Target target, List<String> names) {}

  Grants(Log log, Catalog catalog) {
    this.catalog = catalog;
    records = new Register<>(log, "authority", Grant::write, Grant::read);
    catalog.onChange(this::changed);
  }

  /** A new user must not inherit the rights of a deleted namesake. */
  private void changed(Definition object) {
    if (object.type() == ObjectType.USER && catalog.find(ObjectType.USER, object.name()) == null) {
      List.copyOf(records.startingWith(new Holder(false, object.name()).key()))
          .forEach(this::erase);
    }
    remembered.clear();
  }

  public boolean areEnforced() {
    return catalog.manager().on(Attribute.CHCKAUTH);
  }

  public Collection<Grant> all() {
    return records.entries().values();
  }

  public @Nullable Grant find(Holder holder, Target target, String profile) {
    return records.get(Grant.key(holder, target, profile));
  }

  public void put(Grant grant) {
    records.put(Grant.key(grant.holder(), grant.target(), grant.profile()), grant);
    catalog.accessChanged();
  }

  public void remove(Grant grant) {
    erase(grant);
    catalog.accessChanged();
  }

  private void erase(Grant grant) {
    records.remove(Grant.key(grant.holder(), grant.target(), grant.profile()));
  }

  /**
   * What a user may do to an object.
   *
   * @param names the object, and then those that it inherits from, nearest first
   */
  Set<Right> of(String user, Target target, List<String> names) {
    if (remembered.size() >= MAX_REMEMBERED) {
      remembered.clear();
    }
    return remembered.computeIfAbsent(new Question(user, target, names), this::search);
  }

  private Set<Right> search(Question question) {
    Set<Right> rights = EnumSet.noneOf(Right.class);
    for (Holder holder : holders(question.user())) {
      Collection<Grant> own = records.startingWith(Grant.key(holder, question.target(), ""));
      question.names().stream()
          .flatMap(name -> mostSpecific(own, name).stream())
          .findFirst()
          .ifPresent(grant -> rights.addAll(grant.rights()));
    }
    return rights;
  }

  private static Optional<Grant> mostSpecific(Collection<Grant> grants, String name) {
    return grants.stream()
        .filter(grant -> Profile.covers(grant.profile(), name))
        .min(Comparator.comparing(Grant::profile, Profile.MOST_SPECIFIC_FIRST));
  }

  private List<Holder> holders(String user) {
    List<Holder> holders = new ArrayList<>(List.of(new Holder(false, user), EVERYBODY));
    Definition defined = catalog.find(ObjectType.USER, user);
    if (defined != null) {
      for (String group : defined.text(Attribute.GROUPS).split(",", -1)) {
        holders.add(new Holder(true, group.strip()));
      }
    }
    return holders;
  }
}
