package io.postern.store;

import java.io.IOException;

/** Work on files that gives no result. */
interface FileOperation {
  void run() throws IOException;
}
