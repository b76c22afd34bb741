package io.postern.jndi;

import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import jakarta.jms.JMSRuntimeException;
import java.util.Collection;
import java.util.Hashtable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.naming.Binding;
import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.ContextNotEmptyException;
import javax.naming.Name;
import javax.naming.NameAlreadyBoundException;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.NameParser;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.NotContextException;
import org.jspecify.annotations.Nullable;

/**
 * A context in memory. Names have slashes between their parts, and a subcontext is a view of those
 * with one prefix. Any thread may look up and bind.
 */
// JNDI's interfaces name Hashtable, and these look-ups reach nothing but a map.
@SuppressWarnings({"JdkObsolete", "BanJNDI"})
final class MemoryContext implements Context {
  private static final String QUEUES = "dynamicQueues/";
  private static final String TOPICS = "dynamicTopics/";

  private final String prefix;
  private final Map<String, Object> bindings;
  private final Hashtable<String, Object> environment;

  MemoryContext(String prefix, Map<String, Object> bindings, Map<String, Object> environment) {
    this.prefix = prefix;
    this.bindings = bindings;
    this.environment = new Hashtable<>(environment);
  }

  @Override
  public Object lookup(String name) throws NamingException {
    if (name.isEmpty()) {
      return new MemoryContext(prefix, bindings, environment);
    }
    String path = prefix + name;
    Object bound = bindings.get(path);
    if (bound != null) {
      return bound;
    }
    try {
      if (path.startsWith(QUEUES)) {
        return new PosternQueue(path.substring(QUEUES.length()));
      } else if (path.startsWith(TOPICS)) {
        return new PosternTopic(path.substring(TOPICS.length()));
      }
    } catch (JMSRuntimeException e) {
      throw new NameNotFoundException(e.getMessage());
    }
    String below = path + "/";
    if (below.equals(QUEUES)
        || below.equals(TOPICS)
        || bindings.keySet().stream().anyMatch(key -> key.startsWith(below))) {
      return new MemoryContext(below, bindings, environment);
    }
    throw new NameNotFoundException(
        "%1$s is not bound. Add the property connectionFactory.%1$s, queue.%1$s or topic.%1$s"
            .formatted(path));
  }

  @Override
  public void bind(String name, Object object) throws NamingException {
    if (bindings.putIfAbsent(prefix + name, object) != null) {
      throw new NameAlreadyBoundException(prefix + name + " is bound already. Use rebind");
    }
  }

  @Override
  public void rebind(String name, Object object) {
    bindings.put(prefix + name, object);
  }

  @Override
  public void unbind(String name) {
    bindings.remove(prefix + name);
  }

  @Override
  public void rename(String from, String to) throws NamingException {
    bind(to, lookup(from));
    unbind(from);
  }

  @Override
  public NamingEnumeration<NameClassPair> list(String name) throws NamingException {
    return new Listing<>(List.<NameClassPair>copyOf(children(name)).iterator());
  }

  @Override
  public NamingEnumeration<Binding> listBindings(String name) throws NamingException {
    return new Listing<>(children(name).iterator());
  }

  private Collection<Binding> children(String name) throws NamingException {
    if (!(lookup(name) instanceof MemoryContext parent)) {
      throw new NotContextException(prefix + name + " is not a context");
    }
    Map<String, Binding> children = new TreeMap<>();
    for (String path : bindings.keySet()) {
      if (path.startsWith(parent.prefix)) {
        String child = path.substring(parent.prefix.length()).split("/", 2)[0];
        children.put(child, new Binding(child, parent.lookup(child)));
      }
    }
    return children.values();
  }

  /** A subcontext exists for as long as something is bound in it. */
  @Override
  public Context createSubcontext(String name) {
    return new MemoryContext(prefix + name + "/", bindings, environment);
  }

  @Override
  public void destroySubcontext(String name) throws NamingException {
    if (bindings.keySet().stream().anyMatch(key -> key.startsWith(prefix + name + "/"))) {
      throw new ContextNotEmptyException(prefix + name + " is not empty");
    }
  }

  @Override
  public Object lookupLink(String name) throws NamingException {
    return lookup(name);
  }

  @Override
  public NameParser getNameParser(String name) {
    return CompositeName::new;
  }

  @Override
  public String composeName(String name, String parent) throws NamingException {
    return composeName(new CompositeName(name), new CompositeName(parent)).toString();
  }

  @Override
  public Name composeName(Name name, Name parent) throws NamingException {
    return ((Name) parent.clone()).addAll(name);
  }

  @Override
  public @Nullable Object addToEnvironment(String name, Object value) {
    return environment.put(name, value);
  }

  @Override
  public @Nullable Object removeFromEnvironment(String name) {
    return environment.remove(name);
  }

  @Override
  public Hashtable<?, ?> getEnvironment() {
    return new Hashtable<>(environment);
  }

  @Override
  public String getNameInNamespace() {
    return prefix.replaceFirst("/$", "");
  }

  @Override
  public void close() {}

  @Override
  public Object lookup(Name name) throws NamingException {
    return lookup(name.toString());
  }

  @Override
  public void bind(Name name, Object object) throws NamingException {
    bind(name.toString(), object);
  }

  @Override
  public void rebind(Name name, Object object) {
    rebind(name.toString(), object);
  }

  @Override
  public void unbind(Name name) {
    unbind(name.toString());
  }

  @Override
  public void rename(Name from, Name to) throws NamingException {
    rename(from.toString(), to.toString());
  }

  @Override
  public NamingEnumeration<NameClassPair> list(Name name) throws NamingException {
    return list(name.toString());
  }

  @Override
  public NamingEnumeration<Binding> listBindings(Name name) throws NamingException {
    return listBindings(name.toString());
  }

  @Override
  public Context createSubcontext(Name name) {
    return createSubcontext(name.toString());
  }

  @Override
  public void destroySubcontext(Name name) throws NamingException {
    destroySubcontext(name.toString());
  }

  @Override
  public Object lookupLink(Name name) throws NamingException {
    return lookupLink(name.toString());
  }

  @Override
  public NameParser getNameParser(Name name) {
    return getNameParser(name.toString());
  }

  private record Listing<T>(Iterator<T> items) implements NamingEnumeration<T> {
    @Override
    public boolean hasMore() {
      return items.hasNext();
    }

    @Override
    public boolean hasMoreElements() {
      return hasMore();
    }

    @Override
    public T next() {
      return items.next();
    }

    @Override
    public T nextElement() {
      return next();
    }

    @Override
    public void close() {}
  }
}
