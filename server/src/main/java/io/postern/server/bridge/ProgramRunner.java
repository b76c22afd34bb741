package io.postern.server.bridge;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.activation.StartException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a call through the first {@link ProgramLink} that has its program, within a time limit. */
record ProgramRunner(List<ProgramLink> links, Duration timeout, ClassLoader loader) {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramRunner.class);

  /** A program that ignores its interruption must hold up neither its task nor the JVM's end. */
  static final ExecutorService THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new DefaultThreadFactory("postern-bridge-program", true));

  void run(Call call) throws Failure, InterruptedException {
    String program = call.program();
    Future<Boolean> found = THREADS.submit(() -> link(call));
    try {
      if (!found.get(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw Failure.unavailable(
            "Program %s is not registered. Define the process %s%s"
                .formatted(program, DefinedPrograms.PREFIX, program));
      }
    } catch (TimeoutException e) {
      throw Failure.abend(program, "AICA", "it ran for more than " + timeout.toMillis() + " ms");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Abend abend) {
        throw Failure.abend(program, abend.code(), String.valueOf(abend.getMessage()));
      } else if (e.getCause() instanceof StartException unstarted) {
        throw Failure.unavailable(String.valueOf(unstarted.getMessage()));
      }
      // An exception's text is for the operator, and may say more than a requester should know.
      LOG.warn("Program {} failed", program, e.getCause());
      throw Failure.abend(program, "ASRA", "it threw an exception. See the bridge's log");
    } finally {
      found.cancel(true);
    }
  }

  private boolean link(Call call) throws Exception {
    Thread.currentThread().setContextClassLoader(loader);
    for (ProgramLink link : links) {
      if (link.link(call)) {
        return true;
      }
    }
    return false;
  }
}
