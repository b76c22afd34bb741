package io.postern.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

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
 * A Java agent that makes a thread sleep for 500 µs before each sync, so syncs in different threads
 * sleep at the same time. It adds the sleep to the JDK's two {@code force} methods and, since
 * {@code FileDescriptor.sync} is native, to each call of that.
 */
public final class SlowDisk implements ClassFileTransformer {
  private static final long SLEEP_US = 500;
  private static final String DESCRIPTOR = "java/io/FileDescriptor";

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
      @Nullable ClassLoader loader,
      String name,
      @Nullable Class<?> redefined,
      ProtectionDomain domain,
      byte[] bytes) {
    boolean forcer = redefined != null && forcers.contains(redefined);
    if (!forcer && (loader == null || !new String(bytes, ISO_8859_1).contains(DESCRIPTOR))) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(new SlowedClass(writer, forcer), 0);
    return writer.toByteArray();
  }

  private final class SlowedClass extends ClassVisitor {
    private final boolean forcer;

    SlowedClass(ClassVisitor next, boolean forcer) {
      super(Opcodes.ASM9, next);
      this.forcer = forcer;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
      return new SlowedMethod(method, forcer && name.equals("force"));
    }
  }

  private final class SlowedMethod extends MethodVisitor {
    private final boolean forces;

    SlowedMethod(MethodVisitor next, boolean forces) {
      super(Opcodes.ASM9, next);
      this.forces = forces;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (forces) {
        sleep();
        slowed++;
      }
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean ofInterface) {
      if (owner.equals(DESCRIPTOR) && name.equals("sync")) {
        sleep();
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, ofInterface);
    }

    /**
     * Writes {@code new Semaphore(0).tryAcquire(SLEEP_US, MICROSECONDS)}. On JDK 17 {@code
     * Thread.sleep} rounds up to a millisecond, and an unpark would cut a bare park short.
     */
    private void sleep() {
      String semaphore = "java/util/concurrent/Semaphore";
      String unit = "java/util/concurrent/TimeUnit";
      visitTypeInsn(Opcodes.NEW, semaphore);
      visitInsn(Opcodes.DUP);
      visitInsn(Opcodes.ICONST_0);
      visitMethodInsn(Opcodes.INVOKESPECIAL, semaphore, "<init>", "(I)V", false);
      visitLdcInsn(SLEEP_US);
      visitFieldInsn(Opcodes.GETSTATIC, unit, "MICROSECONDS", "L" + unit + ";");
      visitMethodInsn(Opcodes.INVOKEVIRTUAL, semaphore, "tryAcquire", "(JL" + unit + ";)Z", false);
      visitInsn(Opcodes.POP);
    }
  }
}
