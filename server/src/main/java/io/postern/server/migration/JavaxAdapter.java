package io.postern.server.migration;

import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ResourceAllocationException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a {@code javax.jms} provider's objects to {@code jakarta.jms}. The APIs differ only in
 * package, so each call goes to the method of the same name. It covers what the JMS bridge uses.
 */
final class JavaxAdapter {
  private static final String JAVAX = "javax.jms";
  private static final String JAKARTA = "jakarta.jms";
  private static final ClassLoader OWN = JavaxAdapter.class.getClassLoader();
  private static final Map<Method, Method> COUNTERPARTS = new ConcurrentHashMap<>();

  private JavaxAdapter() {}

  /** A view of a javax.jms object or exception. Anything else is returned as it is. */
  static @Nullable Object toJakarta(@Nullable Object value) {
    return value instanceof Throwable error ? translated(error) : view(value, JAVAX, JAKARTA, OWN);
  }

  private static @Nullable Object view(
      @Nullable Object value, String from, String to, ClassLoader loader) {
    if (value == null) {
      return null;
    }
    if (Proxy.isProxyClass(value.getClass())
        && Proxy.getInvocationHandler(value) instanceof Forwarder forwarder) {
      return forwarder.target();
    }
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> type : supertypes(value.getClass())) {
      if (type.isInterface() && type.getPackageName().equals(from)) {
        interfaces.add(renamed(type, from, to, loader));
      }
    }
    return interfaces.isEmpty()
        ? value
        : Proxy.newProxyInstance(
            loader, interfaces.toArray(Class<?>[]::new), new Forwarder(value, to, from));
  }

  private static List<Class<?>> supertypes(Class<?> type) {
    List<Class<?>> all = new ArrayList<>(List.of(type));
    for (int i = 0; i < all.size(); i++) {
      all.addAll(List.of(all.get(i).getInterfaces()));
      if (all.get(i).getSuperclass() != null) {
        all.add(all.get(i).getSuperclass());
      }
    }
    return all;
  }

  private static Class<?> renamed(Class<?> type, String from, String to, ClassLoader loader) {
    try {
      return type.getPackageName().equals(from)
          ? loader.loadClass(to + "." + type.getSimpleName())
          : type;
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("The provider's JMS API has no " + e.getMessage(), e);
    }
  }

  /** Only these kinds of exception change what the bridge does. */
  private static Throwable translated(Throwable error) {
    List<String> kinds = supertypes(error.getClass()).stream().map(Class::getName).toList();
    String text = error.toString();
    if (kinds.contains(JAVAX + ".MessageEOFException")) {
      return new MessageEOFException(text);
    } else if (kinds.contains(JAVAX + ".MessageFormatException")) {
      return new MessageFormatException(text);
    } else if (kinds.contains(JAVAX + ".ResourceAllocationException")) {
      return new ResourceAllocationException(text);
    } else if (kinds.contains(JAVAX + ".JMSException")
        || kinds.contains(JAVAX + ".JMSRuntimeException")) {
      return new JMSException(text).initCause(error.getCause());
    }
    return error;
  }

  /** Passes calls on an interface of one package to a target that has those of the other. */
  private record Forwarder(Object target, String shown, String real) implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
        throws Throwable {
      ClassLoader loader = target.getClass().getClassLoader();
      @Nullable Object[] arguments = given == null ? new Object[0] : given;
      for (int i = 0; i < arguments.length; i++) {
        if (method.getParameterTypes()[i].getPackageName().equals(shown)) {
          arguments[i] =
              shown.equals(JAKARTA)
                  ? view(arguments[i], JAKARTA, JAVAX, loader)
                  : toJakarta(arguments[i]);
        }
      }
      try {
        Object result =
            COUNTERPARTS
                .computeIfAbsent(method, m -> counterpart(m, loader))
                .invoke(target, arguments);
        return method.getReturnType().getPackageName().equals(JAKARTA) ? toJakarta(result) : result;
      } catch (InvocationTargetException e) {
        throw translated(e.getTargetException());
      }
    }

    private Method counterpart(Method method, ClassLoader loader) {
      Class<?>[] types = method.getParameterTypes();
      for (int i = 0; i < types.length; i++) {
        types[i] = renamed(types[i], shown, real, loader);
      }
      try {
        return renamed(method.getDeclaringClass(), shown, real, loader)
            .getMethod(method.getName(), types);
      } catch (NoSuchMethodException e) {
        throw new IllegalStateException("The provider's JMS API has no " + e.getMessage(), e);
      }
    }
  }
}
