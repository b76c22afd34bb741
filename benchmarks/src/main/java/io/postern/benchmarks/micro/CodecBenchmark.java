package io.postern.benchmarks.micro;

import io.postern.transport.message.Envelope;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** A message to its bytes, and back. */
public class CodecBenchmark extends MicroBenchmark {
  private final Orders orders = new Orders();
  private final byte[] encoded = orders.encode().bytes();

  @Benchmark
  public Envelope encode() {
    return orders.encode();
  }

  @Benchmark
  public void decode(Blackhole sink) {
    Envelope message = Envelope.wrap(encoded);
    message.verify();
    sink.consume(message.descriptor());
    sink.consume(message.properties());
    sink.consume(message.body());
  }
}
