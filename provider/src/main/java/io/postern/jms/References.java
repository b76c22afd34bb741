package io.postern.jms;

import java.util.Map;
import javax.naming.Reference;
import javax.naming.StringRefAddr;

/** Writes the JNDI references of factories and destinations. */
final class References {
  /** A string, since a class literal would make the two packages depend on each other. */
  private static final String OBJECT_FACTORY = "io.postern.jndi.PosternObjectFactory";

  private References() {}

  /** The reference to an object with these JavaBean properties. */
  static Reference to(Class<?> type, Map<String, String> properties) {
    Reference reference = new Reference(type.getName(), OBJECT_FACTORY, null);
    properties.forEach((name, value) -> reference.add(new StringRefAddr(name, value)));
    return reference;
  }
}
