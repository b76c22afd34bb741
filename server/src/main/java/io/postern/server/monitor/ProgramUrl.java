package io.postern.server.monitor;

import io.postern.activation.Trigger;
import java.io.IOException;

/** Tells a program's POSTERN_URL, as it is about to start. Any thread may call it. */
public interface ProgramUrl {
  /** Right unless the monitor has a way in that programs lack, such as the token or its JVM. */
  ProgramUrl SAME_AS_MONITOR = Trigger::url;

  String of(Trigger trigger) throws IOException;
}
