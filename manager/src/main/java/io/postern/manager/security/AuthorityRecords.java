package io.postern.manager.security;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.AuthorityRecord.Grantee;
import io.postern.manager.security.AuthorityRecord.ObjectClass;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.transport.BoundedCache;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The authority records, and what they add up to. For each grantee the most specific profile
 * counts, and a user has its own rights and those of its groups. Owned by the core's thread.
 */
public final class AuthorityRecords {
  /** As in IBM MQ, everybody is in this group. */
  private static final Grantee EVERYBODY = new Grantee(true, "nobody");

  private static final int MAX_CACHED = 10_000;

  private final Catalog catalog;
  private final Register<AuthorityRecord> records;

  /** Spares a sender that alternates between destinations a search for each message. */
  private final BoundedCache<CacheKey, Set<Right>> cache = new BoundedCache<>(MAX_CACHED);

  /** The grantees of all records by their normal form, once a directory's user has needed that. */
  private @Nullable Map<Grantee, Set<Grantee>> byNormalName;

  private record CacheKey(Identity who, ObjectClass target, List<String> names) {}

  AuthorityRecords(Log log, Catalog catalog) {
    this.catalog = catalog;
    records = new Register<>(log, "authority", AuthorityRecord::write, AuthorityRecord::read);
    catalog.onChange(this::changed);
  }

  /** A new user must not inherit the rights of a deleted user of the same name. */
  private void changed(Definition object) {
    if (object.type() == ObjectType.USER && catalog.find(ObjectType.USER, object.name()) == null) {
      List.copyOf(records.startingWith(new Grantee(false, object.name()).key()))
          .forEach(grant -> records.remove(grant.key()));
    }
    cache.clear();
    byNormalName = null;
  }

  public boolean areEnforced() {
    return catalog.manager().get(Attribute.CHCKAUTH);
  }

  public Collection<AuthorityRecord> all() {
    return records.entries().values();
  }

  public @Nullable AuthorityRecord find(Grantee grantee, ObjectClass target, String profile) {
    return records.get(AuthorityRecord.key(grantee, target, profile));
  }

  public void put(AuthorityRecord grant) {
    records.put(grant.key(), grant);
    catalog.accessChanged();
  }

  public void remove(AuthorityRecord grant) {
    records.remove(grant.key());
    catalog.accessChanged();
  }

  /**
   * What a user may do to an object.
   *
   * @param names the object, and then those that it inherits from, nearest first
   */
  Set<Right> of(Identity who, ObjectClass target, List<String> names) {
    return cache.get(new CacheKey(who, target, names), this::search);
  }

  private Set<Right> search(CacheKey key) {
    Set<Right> rights = EnumSet.noneOf(Right.class);
    for (Grantee grantee : grantees(key.who())) {
      Collection<AuthorityRecord> own =
          records.startingWith(AuthorityRecord.key(grantee, key.target(), ""));
      key.names().stream()
          .flatMap(name -> mostSpecific(own, name).stream())
          .findFirst()
          .ifPresent(grant -> rights.addAll(grant.rights()));
    }
    return rights;
  }

  private static Optional<AuthorityRecord> mostSpecific(
      Collection<AuthorityRecord> grants, String name) {
    return grants.stream()
        .filter(grant -> Profile.covers(grant.profile(), name))
        .min(Comparator.comparing(AuthorityRecord::profile, Profile.MOST_SPECIFIC_FIRST));
  }

  private List<Grantee> grantees(Identity who) {
    String user = who.user();
    List<Grantee> grantees = new ArrayList<>(List.of(new Grantee(false, user), EVERYBODY));
    Definition defined = catalog.find(ObjectType.USER, user);
    if (defined != null) {
      defined.get(Attribute.GROUPS).forEach(group -> grantees.add(new Grantee(true, group)));
    }
    for (Grantee name : who.directoryNames()) {
      grantees.addAll(byNormalName().getOrDefault(name, Set.of()));
    }
    return grantees;
  }

  private Map<Grantee, Set<Grantee>> byNormalName() {
    if (byNormalName == null) {
      byNormalName =
          all().stream()
              .map(AuthorityRecord::grantee)
              .distinct()
              .collect(Collectors.groupingBy(DirectoryUser::normal, Collectors.toSet()));
    }
    return byNormalName;
  }
}
