package io.postern.amqp;

import io.postern.transport.net.AdaptedSocket;
import io.postern.transport.net.ProtocolAdapter;

/** Offers AMQP 1.0 to a queue manager, which finds this through {@code ServiceLoader}. */
public final class AmqpProtocol implements ProtocolAdapter.Factory {
  static final String NAME = "AMQP";

  @Override
  public String protocol() {
    return NAME;
  }

  @Override
  public byte firstByte() {
    return 'A';
  }

  @Override
  public ProtocolAdapter open(AdaptedSocket socket) {
    return new AmqpAdapter(socket);
  }
}
