package io.postern.server.bridge;

import io.postern.activation.ProcessDefinition;
import io.postern.activation.StartException;
import io.postern.activation.Trigger;
import io.postern.server.monitor.Executable;
import io.postern.server.monitor.ProgramUrl;
import jakarta.jms.InvalidDestinationException;
import java.lang.reflect.InvocationTargetException;

/**
 * Links to the Java classes and the executables that the operator has registered as processes. The
 * prefix keeps a request from reaching a process that was defined for anything else.
 */
record DefinedPrograms(Trigger trigger, ClassLoader loader, ProgramUrl url) implements ProgramLink {
  static final String PREFIX = "BRIDGE.";

  @Override
  public boolean link(Call call) throws Exception {
    ProcessDefinition process;
    try {
      process = trigger.definition(PREFIX + call.program());
    } catch (InvalidDestinationException undefined) {
      return false;
    }
    Program program =
        process.applicationType().equals("JAVA")
            ? create(process.load(Program.class, loader))
            : new ExecutableProgram(new Executable(process, url), trigger);
    program.run(call);
    return true;
  }

  private static Program create(Class<? extends Program> type)
      throws StartException, InvocationTargetException {
    try {
      return type.getConstructor().newInstance();
    } catch (NoSuchMethodException | IllegalAccessException | InstantiationException e) {
      throw new StartException(
          type.getName() + " must be public, with a public constructor that takes nothing", e);
    }
  }
}
