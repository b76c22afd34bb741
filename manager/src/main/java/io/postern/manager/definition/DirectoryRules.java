package io.postern.manager.definition;

import io.netty.util.NetUtil;
import io.postern.manager.definition.Choices.DirectoryTls;
import io.postern.manager.definition.Choices.GroupSearch;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;

/** What the attributes of an AUTHINFO of type IDPWLDAP may be, alone and together. */
public final class DirectoryRules {
  public static final String AUTHTYPE = "IDPWLDAP";
  public static final String DEFAULT_OBJECT = "SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP";

  static final AttributeKind<String> DN = new AttributeKind.Text(1024, DirectoryRules::parseDn);

  /** The name of a field or a class. It goes into search filters as it is. */
  static final AttributeKind<String> FIELD =
      new AttributeKind.Text(128, DirectoryRules::checkField);

  private static final Set<String> OF_EVERY_AUTHINFO =
      Set.of("DESCR", "AUTHTYPE", "CHCKCLNT", "CHCKLOCL", "ADOPTCTX", "FAILDLAY");

  private DirectoryRules() {}

  public static boolean isDirectory(Definition authinfo) {
    return authinfo.get(Attribute.AUTHTYPE).equals(AUTHTYPE);
  }

  /** The default object, which names no directory until it is altered. */
  public static Definition defaultObject() {
    return Definition.of(ObjectType.AUTHINFO, DEFAULT_OBJECT).with(Attribute.AUTHTYPE, AUTHTYPE);
  }

  /** The directory's servers, with LDAP's own default ports. */
  public static List<ConnectionName> servers(Definition authinfo) {
    boolean plain = authinfo.get(Attribute.SECCOMM) == DirectoryTls.NO;
    return ConnectionName.parse(authinfo.text(Attribute.CONNAME), plain ? 389 : 636);
  }

  /**
   * Reads a distinguished name.
   *
   * @throws IllegalArgumentException if it is none
   */
  public static LdapName parseDn(String text) {
    try {
      return new LdapName(new LdapName(text).getRdns());
    } catch (InvalidNameException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException(
          "it takes a distinguished name, such as 'ou=people,dc=example,dc=com'", e);
    }
  }

  private static void checkField(String name) {
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9.;-]*")) {
      throw new IllegalArgumentException("it takes the name of a field or a class, such as 'uid'");
    }
  }

  static boolean applies(Attribute<?> attribute, Definition authinfo) {
    return isDirectory(authinfo) || OF_EVERY_AUTHINFO.contains(attribute.name());
  }

  static void check(Definition authinfo) {
    for (Attribute<?> attribute : authinfo.values().keySet()) {
      if (!applies(attribute, authinfo) && !isDefault(authinfo, attribute)) {
        throw authinfo.invalid(attribute + " needs AUTHTYPE(IDPWLDAP)");
      }
    }
    boolean isTemplate =
        authinfo.name().equals(DEFAULT_OBJECT) && authinfo.isBlank(Attribute.CONNAME);
    if (!isDirectory(authinfo) || isTemplate) {
      return;
    }
    require(authinfo, Attribute.CONNAME, "to find the directory, as in CONNAME('ldap(636)')");
    require(authinfo, Attribute.BASEDNU, "to say where the users are");
    require(authinfo, Attribute.SHORTUSR, "to name the field with a user's name, such as 'uid'");
    if (!authinfo.isBlank(Attribute.LDAPPWD)) {
      require(authinfo, Attribute.LDAPUSER, "to go with LDAPPWD");
    }
    checkGroups(authinfo);
    if (authinfo.get(Attribute.SECCOMM) == DirectoryTls.NO
        && !authinfo.get(Attribute.PLAINTXT)
        && !servers(authinfo).stream().allMatch(server -> isLoopback(server.host()))) {
      throw authinfo.invalid(
          "passwords would go to another machine in clear. Use SECCOMM(YES), or allow it with PLAINTXT(YES)");
    }
  }

  private static void checkGroups(Definition authinfo) {
    if (authinfo.get(Attribute.AUTHORMD) != GroupSearch.OS) {
      require(authinfo, Attribute.BASEDNG, "to say where the groups are");
      require(authinfo, Attribute.FINDGRP, "to name the field of membership, such as 'member'");
      return;
    }
    for (Attribute<?> attribute : List.of(Attribute.ADMINGRP, Attribute.READGRP)) {
      if (!authinfo.isBlank(attribute)) {
        throw authinfo.invalid(
            attribute
                + " needs the directory's groups. Use AUTHORMD(SEARCHGRP) or AUTHORMD(SEARCHUSR)");
      }
    }
  }

  private static boolean isDefault(Definition authinfo, Attribute<?> attribute) {
    return authinfo.text(attribute).equals(attribute.defaultText());
  }

  private static boolean isLoopback(String host) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal == null ? host.equalsIgnoreCase("localhost") : literal.isLoopbackAddress();
  }

  private static void require(Definition authinfo, Attribute<?> attribute, String purpose) {
    if (authinfo.isBlank(attribute)) {
      throw authinfo.invalid("it needs " + attribute + " " + purpose);
    }
  }
}
