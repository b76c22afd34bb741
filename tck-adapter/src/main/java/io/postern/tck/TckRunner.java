package io.postern.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the standalone tests of a Jakarta Messaging TCK jar or class folder. */
public final class TckRunner {
  /** The TCK's other packages need an application server. */
  private static final List<String> STANDALONE =
      List.of("com.sun.ts.tests.jms.core", "com.sun.ts.tests.jms.core20");

  private TckRunner() {}

  /** Takes the jar or folder, a pattern to find in Class#method, a thread count and a log file. */
  public static void main(String[] args) throws IOException {
    Path tck = Path.of(args[0]).toAbsolutePath();
    PrintStream console = System.out;
    if (!Files.exists(tck)) {
      console.println(tck + " does not exist. Name the TCK's jar or class folder with -Dtck=PATH");
      System.exit(2);
    }
    Pattern filter = Pattern.compile(args[1]);
    int threads = Integer.parseInt(args[2]);
    console.println("Running " + tck + ". Its output goes to " + args[3]);
    ResultCounter results = new ResultCounter(console);
    try (PrintStream log = new PrintStream(args[3], UTF_8);
        URLClassLoader loader = new URLClassLoader(new URL[] {tck.toUri().toURL()})) {
      System.setOut(log);
      System.setErr(log);
      Thread.currentThread().setContextClassLoader(loader);
      try {
        run(STANDALONE, filter, threads, results);
      } catch (RuntimeException e) {
        e.printStackTrace(console);
        System.exit(2);
      }
    }
    // The tests leave connections open, whose threads would keep the JVM alive.
    System.exit(results.allPassed() ? 0 : 1);
  }

  static void run(List<String> packages, Pattern filter, int threads, ResultCounter results) {
    TckFixture.configureTck();
    PostDiscoveryFilter chosen =
        test ->
            FilterResult.includedIf(filter.matcher(ResultCounter.name(test.getSource())).find());
    LauncherDiscoveryRequest request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(packages.stream().map(DiscoverySelectors::selectPackage).toList())
            .filters(EngineFilter.includeEngines("junit-jupiter"), chosen)
            .configurationParameters(settings(threads))
            .build();
    LauncherFactory.create().execute(request, results);
  }

  /** The tests mostly sleep, so classes run side by side. Those of one class share its statics. */
  private static Map<String, String> settings(int threads) {
    String parallel = "junit.jupiter.execution.parallel.";
    return Map.ofEntries(
        Map.entry("junit.jupiter.extensions.autodetection.enabled", "true"),
        Map.entry("junit.jupiter.execution.timeout.default", "3m"),
        Map.entry(parallel + "enabled", "true"),
        Map.entry(parallel + "mode.classes.default", "concurrent"),
        Map.entry(parallel + "config.strategy", "fixed"),
        Map.entry(parallel + "config.fixed.parallelism", Integer.toString(threads)),
        Map.entry(parallel + "config.fixed.max-pool-size", Integer.toString(threads)));
  }
}
