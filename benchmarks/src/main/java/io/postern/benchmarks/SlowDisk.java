package io.postern.benchmarks;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A Java agent that adds a millisecond's sleep to the JDK's two {@code force} methods, through
 * which all of the servers sync. It does not park, since an unpark would cut that short.
 */
public final class SlowDisk implements ClassFileTransformer {
  private final Set<Class<?>> forcers;
  private int slowed;

  private SlowDisk(Set<Class<?>> forcers) {
    this.forcers = forcers;
  }

  public static void premain(@Nullable String options, Instrumentation jvm)
      throws ClassNotFoundException, UnmodifiableClassException {
    SlowDisk disk =
        new SlowDisk(
            Set.of(
                Class.forName("sun.nio.ch.FileChannelImpl"),
                Class.forName("java.nio.MappedMemoryUtils")));
    jvm.addTransformer(disk, true);
    jvm.retransformClasses(disk.forcers.toArray(Class<?>[]::new));
    // The JVM ignores a transformer that fails.
    if (disk.slowed != disk.forcers.size()) {
      throw new IllegalStateException("The syncs of this JDK cannot be slowed");
    }
  }

  @Override
  public byte @Nullable [] transform(
      ClassLoader loader,
      String name,
      @Nullable Class<?> redefined,
      ProtectionDomain domain,
      byte[] bytes) {
    if (redefined == null || !forcers.contains(redefined)) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(new Forcer(writer), 0);
    return writer.toByteArray();
  }

  private final class Forcer extends ClassVisitor {
    Forcer(ClassVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
      return name.equals("force") ? new Sleeper(method) : method;
    }
  }

  private final class Sleeper extends MethodVisitor {
    Sleeper(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      visitInsn(Opcodes.LCONST_1);
      visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/Thread", "sleep", "(J)V", false);
      slowed++;
    }
  }
}
