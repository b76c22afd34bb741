package io.postern.store;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import net.openhft.chronicle.core.Jvm;
import net.openhft.chronicle.core.io.BackgroundResourceReleaser;
import net.openhft.chronicle.core.shutdown.PriorityHook;

/**
 * Readies this JVM for Chronicle, which needs parts of the JDK opened and its extras turned off.
 */
final class ChronicleSetup {
  private static final List<String> PACKAGES =
      List.of("java.lang.reflect", "sun.nio.ch", "jdk.internal.ref");

  private static final Map<String, String> PROPERTIES =
      Map.of(
          "system.properties", "io/postern/store/chronicle.properties",
          "chronicle.analytics.disable", "true",
          "chronicle.announcer.disable", "true",
          "chronicle.disk.monitor.disable", "true",
          "background.releaser", "false",
          "disable.perf.info", "true",
          // It logs where it was loaded from, and has no switch for that.
          "org.slf4j.simpleLogger.log.net.openhft.chronicle.core.Jvm", "warn");

  private ChronicleSetup() {}

  /** Call it before any Chronicle class is initialised. The application's properties are kept. */
  static synchronized void apply() throws IOException {
    PROPERTIES.forEach(System.getProperties()::putIfAbsent);
    openPackages();
    dropShutdownHook();
  }

  private static void openPackages() throws IOException {
    Module base = Object.class.getModule();
    Module chronicle = Jvm.class.getModule();
    try {
      for (String name : PACKAGES) {
        if (!base.isOpen(name, chronicle)) {
          MethodType type = MethodType.methodType(void.class, String.class, Module.class);
          trustedLookup()
              .findVirtual(Module.class, "implAddOpens", type)
              .invoke(base, name, chronicle);
        }
      }
    } catch (Throwable e) {
      StringBuilder message =
          new StringBuilder(
              "The journal cannot reach the parts of the JDK it needs. Start Java with");
      String target = chronicle.isNamed() ? chronicle.getName() : "ALL-UNNAMED";
      PACKAGES.forEach(name -> message.append(" --add-opens java.base/" + name + "=" + target));
      throw new IOException(message.toString(), e);
    }
  }

  /**
   * Chronicle's releaser registers a hook even when it is turned off, and that would keep an
   * undeployed application in memory. A hook that was there before is the application's, and stays.
   */
  private static void dropShutdownHook() {
    if (PriorityHook.getRegisteredHook() == null && !Jvm.getBoolean("background.releaser")) {
      BackgroundResourceReleaser.releasePendingResources();
      PriorityHook.clear();
    }
  }

  /**
   * The JDK's own lookup. Unsafe is named by reflection because javac cannot be told not to warn.
   */
  private static MethodHandles.Lookup trustedLookup() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    Field lookup = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
    Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, lookup);
    Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, lookup);
    return (MethodHandles.Lookup)
        type.getMethod("getObject", Object.class, long.class).invoke(unsafe, base, offset);
  }
}
