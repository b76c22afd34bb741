package io.postern.activation;

/** A PROCESS object: its name, APPLTYPE, APPLICID, USERDATA and ENVRDATA. */
public record ProcessDefinition(
    String name,
    String applicationType,
    String applicationId,
    String userData,
    String environmentData) {

  /** Loads the class that APPLICID names, without initialising it, and checks its type. */
  public <T> Class<? extends T> load(Class<T> kind, ClassLoader loader) throws StartException {
    if (!applicationType.equals("JAVA")) {
      throw new StartException("Process " + name + " names no class. Give it APPLTYPE(JAVA)");
    }
    String named = "Class '%s', the APPLICID of process %s,".formatted(applicationId, name);
    try {
      return Class.forName(applicationId, false, loader).asSubclass(kind);
    } catch (ClassNotFoundException e) {
      throw new StartException(named + " is not on the plug-in path. Add its jar", e);
    } catch (ClassCastException e) {
      throw new StartException(named + " must implement " + kind.getName(), e);
    } catch (LinkageError e) {
      throw new StartException(named + " cannot be loaded: " + e, e);
    }
  }
}
