package io.postern.server.monitor;

import io.postern.activation.Trigger;
import java.io.IOException;

/** Supplies POSTERN_URL for a program that is about to start. Any thread may call it. */
public interface ProgramUrl {
  /** The monitor's URL. It is unsuitable if the monitor connects in-VM or with the token. */
  ProgramUrl SAME_AS_MONITOR = Trigger::url;

  String of(Trigger trigger) throws IOException;
}
