package io.postern.store;

import java.io.IOException;

/** A folder is locked by a queue manager or a command. */
public final class FolderInUseException extends IOException {
  private static final long serialVersionUID = 1;

  FolderInUseException(String message) {
    super(message);
  }
}
