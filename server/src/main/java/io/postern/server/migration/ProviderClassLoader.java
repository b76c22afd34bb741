package io.postern.server.migration;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Loads another provider's client apart from Postern, so that each has its own Netty and the like.
 * They share the JMS interfaces, and the log.
 */
final class ProviderClassLoader extends URLClassLoader {
  ProviderClassLoader(List<URL> entries) {
    super("bridged-provider", entries.toArray(URL[]::new), getPlatformClassLoader());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith("jakarta.jms.") || name.startsWith("org.slf4j.")
        ? ProviderClassLoader.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }
}
