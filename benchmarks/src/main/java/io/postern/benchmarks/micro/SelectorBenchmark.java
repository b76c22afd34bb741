package io.postern.benchmarks.micro;

import io.postern.manager.selector.Selector;
import io.postern.transport.message.Envelope;
import org.openjdk.jmh.annotations.Benchmark;

/** A selector of three conditions, all of which the message passes. */
public class SelectorBenchmark extends MicroBenchmark {
  private static final String TEXT =
      "region IN ('north', 'west') AND amount > 1000 AND account LIKE 'GB%'";

  private final Selector selector = Selector.parse(TEXT);
  private final Envelope message = new Orders().encode();

  @Benchmark
  public Selector parse() {
    return Selector.parse(TEXT);
  }

  @Benchmark
  public boolean match() {
    return selector.matches(message::property);
  }
}
