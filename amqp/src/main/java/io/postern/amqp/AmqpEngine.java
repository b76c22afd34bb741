package io.postern.amqp;

import io.postern.transport.net.AdaptedSocket;
import java.util.Objects;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.engine.AMQPPerformativeEnvelopePool;
import org.apache.qpid.protonj2.engine.Connection;
import org.apache.qpid.protonj2.engine.Engine;
import org.apache.qpid.protonj2.engine.EngineFactory;
import org.apache.qpid.protonj2.engine.EngineSaslDriver;
import org.apache.qpid.protonj2.engine.OutgoingAMQPEnvelope;
import org.apache.qpid.protonj2.engine.exceptions.EngineStateException;
import org.apache.qpid.protonj2.engine.exceptions.ProtocolViolationException;
import org.apache.qpid.protonj2.engine.impl.ProtonConstants;
import org.apache.qpid.protonj2.engine.impl.ProtonPerformativeHandler;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.jspecify.annotations.Nullable;

/** Sets up protonj2's engine for one socket. Owned by that socket's event loop. */
final class AmqpEngine {
  private static final byte[] EMPTY_FRAME = {0, 0, 0, 8, 2, 0, 0, 0};

  private final AdaptedSocket socket;
  private final Engine engine;
  private final InputFilter input = new InputFilter();
  private final DispositionCoalescer dispositions = new DispositionCoalescer();
  private final AMQPPerformativeEnvelopePool<OutgoingAMQPEnvelope> envelopes =
      AMQPPerformativeEnvelopePool.outgoingEnvelopePool(1);

  AmqpEngine(AdaptedSocket socket, boolean sasl) {
    this.socket = socket;
    engine =
        sasl ? EngineFactory.PROTON.createEngine() : EngineFactory.PROTON.createNonSaslEngine();
    // Input goes from the last handler to the first, and output the other way.
    engine
        .pipeline()
        .remove(ProtonConstants.FRAME_LOGGING_HANDLER)
        .remove(ProtonConstants.AMQP_PERFORMATIVE_HANDLER)
        .addFirst("input", input)
        .addFirst("dispositions", dispositions)
        .addFirst("unsettled", new SentDeliveries.Unmarker())
        .addFirst(ProtonConstants.AMQP_PERFORMATIVE_HANDLER, new ProtonPerformativeHandler());
    // The budget bounds a delivery. Clients with small frames need many for a long message.
    engine.configuration().setMaxTransfersPerDelivery(Integer.MAX_VALUE);
    engine.outputConsumer(this::send);
    engine.errorHandler(failed -> {});
  }

  Connection start() {
    return engine.start();
  }

  EngineSaslDriver sasl() {
    return engine.saslDriver();
  }

  InputFilter input() {
    return input;
  }

  DispositionCoalescer dispositions() {
    return dispositions;
  }

  /** Handles one header or frame, and returns what was wrong with it, if anything. */
  @Nullable Throwable read(byte[] frame) {
    try {
      input.frameBegins(frame.length);
      engine.ingest(Buffers.wrap(frame, 0, frame.length));
      return engine.failureCause();
    } catch (EngineStateException failed) {
      return Objects.requireNonNullElse(engine.failureCause(), failed);
    } catch (StackOverflowError tooDeep) {
      return new ProtocolViolationException("A frame is nested too deeply");
    }
  }

  boolean isRunning() {
    return engine.isWritable();
  }

  /** Sends a performative of which the engine's endpoints know nothing. */
  void write(int channel, Performative performative) {
    engine.pipeline().fireWrite(envelopes.take(performative, channel, null));
  }

  void sendHeartbeat() {
    socket.send(EMPTY_FRAME, 0, EMPTY_FRAME.length);
  }

  private void send(ProtonBuffer frame) {
    try (frame) {
      if (frame instanceof ProtonByteArrayBuffer array && !frame.isComposite()) {
        socket.send(
            array.getReadableArray(), array.getReadableArrayOffset(), frame.getReadableBytes());
      } else {
        byte[] copy = Buffers.toArray(frame);
        socket.send(copy, 0, copy.length);
      }
    }
  }
}
