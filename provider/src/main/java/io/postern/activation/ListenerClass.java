package io.postern.activation;

import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Makes listeners of the class that a process definition names. */
final class ListenerClass {
  private ListenerClass() {}

  static ListenerFactory load(ProcessDefinition process, ClassLoader loader) throws StartException {
    Class<? extends MessageListener> type = process.load(MessageListener.class, loader);
    Constructor<?> constructor =
        Arrays.stream(type.getConstructors())
            .filter(ListenerClass::isUsable)
            .max(Comparator.comparingInt(Constructor::getParameterCount))
            .orElseThrow(
                () ->
                    new StartException(
                        type.getName()
                            + " needs a public constructor that takes a Session or nothing"));
    return (session, trigger) -> {
      // The thread is the monitor's, and libraries find classes through its context loader.
      Thread.currentThread().setContextClassLoader(loader);
      return type.cast(
          constructor.getParameterCount() == 0
              ? constructor.newInstance()
              : constructor.newInstance(session));
    };
  }

  private static boolean isUsable(Constructor<?> constructor) {
    return constructor.getParameterCount() == 0
        || List.of(constructor.getParameterTypes()).equals(List.of(Session.class));
  }
}
