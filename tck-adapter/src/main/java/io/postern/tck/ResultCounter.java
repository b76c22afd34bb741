package io.postern.tck;

import java.io.PrintStream;
import java.util.Optional;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Prints each failure and the totals. A skipped test has not passed. Any thread may call it. */
final class ResultCounter implements TestExecutionListener {
  private static final int PROGRESS_STEP = 100;

  private final PrintStream console;
  private long found;
  private long passed;
  private long failures;

  ResultCounter(PrintStream console) {
    this.console = console;
  }

  /** A test's name, as {@code package.Class#method}. */
  static String name(Optional<TestSource> source) {
    return source.orElse(null) instanceof MethodSource method
        ? method.getClassName() + "#" + method.getMethodName()
        : source.map(Object::toString).orElse("The run");
  }

  synchronized boolean allPassed() {
    return found > 0 && passed == found && failures == 0;
  }

  @Override
  public synchronized void testPlanExecutionStarted(TestPlan plan) {
    found = plan.countTestIdentifiers(TestIdentifier::isTest);
  }

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
      failures++;
      console.println("FAILED " + name(test.getSource()));
      for (Throwable t = result.getThrowable().orElse(null); t != null; t = t.getCause()) {
        console.println("    " + t);
      }
    } else if (test.isTest() && ++passed % PROGRESS_STEP == 0) {
      console.println(passed + " passed so far");
    }
  }

  @Override
  public synchronized void testPlanExecutionFinished(TestPlan plan) {
    console.println(
        found == 0
            ? "No test was found. Check that -Dtck names the TCK's classes, and -Dtck.filter"
            : passed + " of " + found + " passed");
  }
}
