package io.postern.benchmarks.load;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One thread overwrites a body's worth of a file and syncs it, again and again, beside the server's
 * data. That is the least that a journal can do for a commit. The figure counts syncs.
 */
record LoneSync() implements Load {
  @Override
  public Measurement run(Trial trial) throws Exception {
    Path file = trial.command().data().resolveSibling(Trial.uniqueName());
    FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE, DELETE_ON_CLOSE);
    trial.atEnd(channel::close);
    ByteBuffer body = ByteBuffer.allocateDirect(trial.command().bytes());
    AtomicLong syncs = new AtomicLong();
    trial.poll(
        () -> {
          channel.write(body.clear(), 0);
          channel.force(false);
          syncs.incrementAndGet();
        });
    return trial.measure(syncs::get);
  }
}
