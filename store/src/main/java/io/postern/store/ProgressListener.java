package io.postern.store;

/** Hears how far a long pass over a journal has come. Each pass starts again from nothing. */
public interface ProgressListener {
  void reached(long doneBytes, long totalBytes);
}
