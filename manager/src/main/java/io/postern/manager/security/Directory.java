package io.postern.manager.security;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.GroupSearch;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.DirectoryRules;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.AuthorityRecord.Grantee;
import io.postern.manager.security.DirectoryConnection.Entry;
import io.postern.manager.security.DirectoryConnection.Kind;
import io.postern.manager.security.DirectoryConnection.Server;
import io.postern.transport.Printable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.naming.AuthenticationException;
import javax.naming.LimitExceededException;
import javax.naming.NamingException;
import javax.naming.OperationNotSupportedException;
import javax.naming.directory.InvalidAttributeValueException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a user in an LDAP directory, checks its password and lists its groups. It blocks. */
final class Directory {
  private static final Logger LOG = LoggerFactory.getLogger(Directory.class);
  private static final int MAX_GROUPS = 1024;

  private final Definition settings;
  private final GroupSearch groupSearch;
  private final String shortField;
  private final String loginField;
  private final String groupField;
  private final String memberField;
  private final Kind users;
  private final Kind groups;

  Directory(Definition authinfo) {
    settings = authinfo;
    groupSearch = authinfo.get(Attribute.AUTHORMD);
    shortField = authinfo.get(Attribute.SHORTUSR);
    loginField = orElse(Attribute.USRFIELD, shortField);
    groupField = authinfo.get(Attribute.GRPFIELD);
    memberField = authinfo.get(Attribute.FINDGRP);
    String memberOf = groupSearch == GroupSearch.SEARCHUSR ? memberField : "";
    users =
        new Kind(
            DirectoryRules.parseDn(authinfo.get(Attribute.BASEDNU)),
            orElse(Attribute.CLASSUSR, "inetOrgPerson"),
            List.of(shortField, loginField, memberOf));
    groups =
        new Kind(
            DirectoryRules.parseDn(authinfo.get(Attribute.BASEDNG)),
            orElse(Attribute.CLASSGRP, "groupOfNames"),
            List.of(groupField, memberOf));
  }

  private String orElse(Attribute<String> attribute, String fallback) {
    return settings.isBlank(attribute) ? fallback : settings.get(attribute);
  }

  /**
   * Returns the user, or nothing if the name or the password is wrong.
   *
   * @throws NamingException if this server cannot say
   */
  Optional<DirectoryUser> logIn(Server server, String login, String password)
      throws NamingException {
    try (DirectoryConnection searcher = connectAsSearcher(server)) {
      List<Entry> found = findUser(searcher, login);
      if (found.size() > 1) {
        LOG.warn(
            "A login fits several entries, such as {}", Printable.of(found.get(0).dn().toString()));
      }
      if (found.size() != 1 || !hasPassword(server, found.get(0), password)) {
        return Optional.empty();
      }
      Entry user = found.get(0);
      Optional<String> name =
          user.values(shortField).stream().filter(Directory::isName).findFirst();
      if (name.isEmpty()) {
        LOG.warn(
            "{} has no {} that can be a user's name",
            Printable.of(user.dn().toString()),
            shortField);
        return Optional.empty();
      }
      return Optional.of(describe(user, name.get(), groupsOf(searcher, user, name.get())));
    }
  }

  private DirectoryConnection connectAsSearcher(Server server) throws NamingException {
    try {
      return new DirectoryConnection(
          server, settings.get(Attribute.LDAPUSER), settings.get(Attribute.LDAPPWD));
    } catch (AuthenticationException refused) {
      NamingException explained = new NamingException("LDAPUSER and LDAPPWD are not accepted");
      explained.setRootCause(refused);
      throw explained;
    }
  }

  /** A login is a plain name, one with its field as in uid=ann, or a distinguished name. */
  private List<Entry> findUser(DirectoryConnection searcher, String login) throws NamingException {
    List<Rdn> parts = partsOf(login);
    if (parts.size() > 1) {
      return searcher.read(users, login);
    }
    for (String field : List.of(loginField, shortField)) {
      if (parts.size() == 1 && parts.get(0).getType().equalsIgnoreCase(field)) {
        return searcher.find(users, field, parts.get(0).getValue().toString());
      }
    }
    return searcher.find(users, loginField, login);
  }

  private static List<Rdn> partsOf(String login) {
    try {
      return DirectoryRules.parseDn(login).getRdns();
    } catch (IllegalArgumentException plainName) {
      return List.of();
    }
  }

  private static boolean hasPassword(Server server, Entry user, String password)
      throws NamingException {
    try {
      new DirectoryConnection(server, user.dn().toString(), password).close();
      return true;
    } catch (AuthenticationException
        | OperationNotSupportedException
        | InvalidAttributeValueException wrongOrLocked) {
      return false;
    }
  }

  private static boolean isName(String value) {
    try {
      return !ObjectType.USER.checkName(value).contains("=");
    } catch (IllegalArgumentException unfit) {
      return false;
    }
  }

  private Collection<Entry> groupsOf(DirectoryConnection searcher, Entry user, String shortName)
      throws NamingException {
    Map<LdapName, Entry> found = new HashMap<>();
    Deque<Entry> pending =
        new ArrayDeque<>(
            switch (groupSearch) {
              case OS -> List.<Entry>of();
              case SRCHGRPSN -> searcher.find(groups, memberField, shortName);
              case SEARCHGRP, SEARCHUSR -> groupsAbove(searcher, user);
            });
    while (!pending.isEmpty()) {
      Entry group = pending.remove();
      if (found.put(group.dn(), group) == null && settings.get(Attribute.NESTGRP)) {
        pending.addAll(groupsAbove(searcher, group));
      }
      if (found.size() > MAX_GROUPS) {
        throw new LimitExceededException(user.dn() + " is in over " + MAX_GROUPS + " groups");
      }
    }
    return found.values();
  }

  private List<Entry> groupsAbove(DirectoryConnection searcher, Entry member)
      throws NamingException {
    if (groupSearch != GroupSearch.SEARCHUSR) {
      return searcher.find(groups, memberField, member.dn().toString());
    }
    List<Entry> listed = new ArrayList<>();
    for (String name : member.values(memberField)) {
      listed.addAll(searcher.read(groups, name));
    }
    return listed;
  }

  private DirectoryUser describe(Entry user, String shortName, Collection<Entry> itsGroups) {
    Set<Grantee> names = new HashSet<>();
    addNames(names, false, user, loginField);
    addNames(names, false, user, shortField);
    for (Entry group : itsGroups) {
      addNames(names, true, group, groupField);
      // A short name must not pass for another group's distinguished name.
      group.values(groupField).stream()
          .filter(Directory::isName)
          .forEach(name -> names.add(DirectoryUser.normal(new Grantee(true, name))));
    }
    return new DirectoryUser(shortName, names);
  }

  private static void addNames(Set<Grantee> names, boolean isGroup, Entry entry, String field) {
    names.add(DirectoryUser.normal(new Grantee(isGroup, entry.dn().toString())));
    for (String value : entry.values(field)) {
      names.add(DirectoryUser.normal(new Grantee(isGroup, field + "=" + Rdn.escapeValue(value))));
    }
  }
}
