package io.postern.manager.security;

import io.netty.util.NetUtil;
import io.postern.manager.definition.ConnectionName;
import io.postern.manager.definition.DirectoryRules;
import io.postern.transport.Utf8;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.naming.AuthenticationException;
import javax.naming.Context;
import javax.naming.InvalidNameException;
import javax.naming.NameNotFoundException;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.PartialResultException;
import javax.naming.directory.Attribute;
import javax.naming.directory.DirContext;
import javax.naming.directory.InitialDirContext;
import javax.naming.directory.SearchControls;
import javax.naming.directory.SearchResult;
import javax.naming.ldap.LdapName;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A connection to an LDAP server. It follows no referral or alias, and makes no object of an entry.
 * Every call blocks, and one thread uses it.
 */
final class DirectoryConnection implements AutoCloseable {
  private static final String TIMEOUT_MS = "5000";

  private final DirContext context;

  /** An LDAP server, and the sockets for TLS with it, which are null for plain LDAP. */
  record Server(ConnectionName address, @Nullable SocketFactory tls) {
    String url() {
      return (tls == null ? "ldap://" : "ldaps://")
          + NetUtil.toSocketAddressString(address.host(), address.port());
    }
  }

  /** An entry, with the text values of the fields that were asked for. */
  record Entry(LdapName dn, Map<String, List<String>> fields) {
    List<String> values(String field) {
      return fields.getOrDefault(field, List.of());
    }
  }

  /**
   * Connects and binds.
   *
   * @param user empty to be anonymous
   */
  @SuppressWarnings("JdkObsolete") // JNDI takes only a Hashtable.
  DirectoryConnection(Server server, String user, String password) throws NamingException {
    Hashtable<String, Object> settings = new Hashtable<>();
    settings.put(Context.INITIAL_CONTEXT_FACTORY, "com.sun.jndi.ldap.LdapCtxFactory");
    settings.put(Context.PROVIDER_URL, server.url());
    settings.put(Context.REFERRAL, "ignore");
    settings.put("java.naming.ldap.derefAliases", "never");
    settings.put("java.naming.ldap.version", "3");
    settings.put("com.sun.jndi.ldap.connect.timeout", TIMEOUT_MS);
    settings.put("com.sun.jndi.ldap.read.timeout", TIMEOUT_MS);
    settings.put(Context.SECURITY_AUTHENTICATION, user.isEmpty() ? "none" : "simple");
    if (!user.isEmpty()) {
      // Without a password a bind is anonymous, and succeeds (RFC 4513, 5.1.2). Some servers end a
      // password at a NUL.
      if (password.isEmpty() || password.indexOf(0) >= 0) {
        throw new AuthenticationException("There is no password for " + user);
      }
      settings.put(Context.SECURITY_PRINCIPAL, user);
      settings.put(Context.SECURITY_CREDENTIALS, Utf8.encode(password));
    }
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    SocketFactory tls = server.tls();
    if (tls != null) {
      settings.put("java.naming.ldap.factory.socket", DirectorySockets.class.getName());
      thread.setContextClassLoader(new DirectorySockets(tls));
    }
    try {
      context = new InitialDirContext(settings);
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  /** Which entries count, and the fields that are wanted of them. A blank field is left out. */
  record Kind(LdapName base, String objectClass, List<String> fields) {}

  /** The entries of a kind whose field has this value. JNDI escapes the value. */
  List<Entry> find(Kind kind, String field, String value) throws NamingException {
    String filter = "(&(objectClass={0})(" + field + "={1}))";
    return search(kind, kind.base, SearchControls.SUBTREE_SCOPE, filter, kind.objectClass, value);
  }

  /** The entry with this name if it is of the kind, and otherwise none. */
  List<Entry> read(Kind kind, String name) throws NamingException {
    try {
      LdapName dn = DirectoryRules.parseDn(name);
      return dn.startsWith(kind.base)
          ? search(kind, dn, SearchControls.OBJECT_SCOPE, "(objectClass={0})", kind.objectClass)
          : List.of();
    } catch (IllegalArgumentException | NameNotFoundException | InvalidNameException none) {
      return List.of();
    }
  }

  // Error Prone bans JNDI since entries can become objects, which these controls do not ask for.
  @SuppressWarnings("BanJNDI")
  private List<Entry> search(Kind kind, LdapName base, int scope, String filter, Object... values)
      throws NamingException {
    String[] fields = kind.fields.stream().filter(one -> !one.isEmpty()).toArray(String[]::new);
    SearchControls controls = new SearchControls();
    controls.setSearchScope(scope);
    controls.setReturningAttributes(fields);
    controls.setReturningObjFlag(false);
    List<Entry> entries = new ArrayList<>();
    try {
      NamingEnumeration<SearchResult> results = context.search(base, filter, values, controls);
      while (results.hasMore()) {
        entries.add(entryOf(results.next()));
      }
    } catch (PartialResultException onlyReferralsLeft) {
      // Active Directory ends each search from a domain's root in this way.
      return entries;
    }
    return entries;
  }

  private static Entry entryOf(SearchResult result) throws NamingException {
    Map<String, List<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Attribute field : Collections.list(result.getAttributes().getAll())) {
      Stream<?> values = Collections.list(field.getAll()).stream();
      fields.put(
          field.getID(),
          values.filter(String.class::isInstance).map(String.class::cast).sorted().toList());
    }
    return new Entry(new LdapName(result.getNameInNamespace()), fields);
  }

  @Override
  public void close() throws NamingException {
    context.close();
  }
}
